"""A new gas's box and emitters, sized so that they show at once."""

from typing import Any

from particles.scene.edit import with_value
from particles.scene.gas import Gas
from particles.scene.model import Scene
from particles.scene.shapes import SAMPLED
from particles.ui.editing.framing import half_height, tidy

_USUAL_HEIGHT = 5.0  # metres, of the box that the defaults suit


def with_gas_box(scene: Scene) -> Scene:
    """A gas whose settings are untouched gets a box around the camera's target, and looks that suit its size."""
    if scene.gas != Gas() or any(scene.solver_of(emitter) == "gas" for emitter in scene.emitter):
        return scene
    (x, y, z), up = scene.camera.target, 0.9 * half_height(scene.camera)
    side, scale = 0.7 * up, 2 * up / _USUAL_HEIGHT
    low, high = ([round(part, 3) for part in (x + way * side, y + way * up, z + way * side)] for way in (-1, 1))
    look = {key: tidy(getattr(scene.gas.look, key) / scale) for key in ("density", "flame_density")}
    stirring = {"vorticity": 6.0, "turbulence": 6.0, "turbulence_scale": tidy(0.3 * scale), "dissipation": 0.6}
    colors = {"color": "#707070", "temperature_scale": 1.2}
    return with_value(scene, "gas", {"min": low, "max": high, "look": look | colors} | stirring)


def fire_in(scene: Scene, shape: str) -> dict[str, Any]:
    """The keys of an emitter that burns, low in the gas's box."""
    (left, floor, back), (right, top, front) = scene.gas.min, scene.gas.max
    size = tidy(min(right - left, top - floor, front - back) / 10)
    position = [round(part, 3) for part in ((left + right) / 2, floor + (top - floor) / 7, (back + front) / 2)]
    sized: dict[str, Any] = {"scale": tidy(7 * size)} if shape in SAMPLED and shape not in ("mesh", "curve") else {}
    sized |= {"radius": size, "size": (tidy(2 * size),) * 3, "length": tidy(3 * size), "position": position}
    return sized | {"smoke": 0.0, "heat": 1000.0, "fuel": 6.0, "noise": 0.8, "noise_scale": tidy(size / 2)}


def trail_in(scene: Scene) -> dict[str, Any]:
    """The keys of an emitter that leaves a line of smoke behind a particle."""
    longest = max(high - low for low, high in zip(scene.gas.min, scene.gas.max, strict=True))
    return {"shape": "sphere", "radius": tidy(longest / 80), "smoke": 20.0, "heat": 30.0}
