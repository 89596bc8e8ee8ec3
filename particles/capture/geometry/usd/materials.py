"""Plain materials, so that an import shows something like the scene before an artist has touched it."""

from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdShade

from particles.capture.geometry.usd.stage import StageFile
from particles.scene.look import SPRITE_SHAPES, Look
from particles.scene.ramps import sample_gradient

_WATER_INDEX = 1.333  # of refraction
_WATER_OPACITY = 0.4  # Blender 5 takes opacity for alpha, so clear water would vanish there


def bind_solid(file: StageFile, typed: Any, color: Any = None, gloss: float = 0.0) -> None:
    """Without a `color`, it has the prim's own displayColor."""
    _bind(file, typed, diffuseColor=color, roughness=0.7 - 0.6 * gloss, metallic=float(gloss))


def bind_particles(file: StageFile, typed: Any, look: Look) -> None:
    if look.shape in SPRITE_SHAPES and look.blend == "additive" and not look.lit:
        _bind(file, typed, diffuseColor=(0, 0, 0), emissiveColor=None, roughness=1.0)
    else:
        bind_solid(file, typed)


def bind_liquid(file: StageFile, typed: Any, look: Look) -> None:
    color = sample_gradient(look.color, [0])[0, :3]
    _bind(file, typed, diffuseColor=color, opacity=_WATER_OPACITY, ior=_WATER_INDEX, roughness=0.02)


def mean_color(look: Look) -> Any:
    return sample_gradient(look.color, np.linspace(0, 1, 16))[:, :3].mean(axis=0)


def _bind(file: StageFile, typed: Any, **inputs: Any) -> None:
    """`inputs` are UsdPreviewSurface's. One that is None reads displayColor."""
    material = file.define(UsdShade.Material, typed.GetPrim().GetName(), "Materials")
    surface = _shader(material, "Surface", "UsdPreviewSurface")
    for name, value in inputs.items():
        if isinstance(value, float):
            surface.CreateInput(name, Sdf.ValueTypeNames.Float).Set(value)
        elif value is not None:
            surface.CreateInput(name, Sdf.ValueTypeNames.Color3f).Set(Gf.Vec3f(*map(float, value)))
        else:
            reader = _shader(material, "Color", "UsdPrimvarReader_float3")
            reader.CreateInput("varname", Sdf.ValueTypeNames.String).Set("displayColor")
            result = reader.CreateOutput("result", Sdf.ValueTypeNames.Float3)
            surface.CreateInput(name, Sdf.ValueTypeNames.Color3f).ConnectToSource(result)
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Sdf.ValueTypeNames.Token))
    UsdShade.MaterialBindingAPI.Apply(typed.GetPrim()).Bind(material)


def _shader(material: UsdShade.Material, name: str, kind: str) -> UsdShade.Shader:
    shader = UsdShade.Shader.Define(material.GetPrim().GetStage(), material.GetPath().AppendChild(name))
    shader.CreateIdAttr(kind)
    return shader
