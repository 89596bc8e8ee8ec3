"""Imports a USD file from `particles export` into Blender, gives it materials and light, and renders one frame.

    blender -b --python examples/blender_render.py -- pour.usdc pour.png --frame 60

With Blender from PyPI, run it with that Python instead. `--save pour.blend` keeps the scene.
"""

import argparse
import math
import sys
from pathlib import Path

import bpy

bpy.utils.expose_bundled_modules()
from pxr import Usd  # noqa: E402 (Blender's own copy, which the line above makes visible)


def material(thing, shader="ShaderNodeBsdfPrincipled", output="Surface", **inputs):
    """Give `thing` a new material. An input that is text reads the attribute of that name."""
    made = bpy.data.materials.new(thing.name)
    made.use_nodes = True
    nodes, links = made.node_tree.nodes, made.node_tree.links
    nodes.clear()
    node = nodes.new(shader)
    links.new(node.outputs[0], nodes.new("ShaderNodeOutputMaterial").inputs[output])
    for name, value in inputs.items():
        socket = node.inputs[name.replace("_", " ")]
        if isinstance(value, str):
            attribute = nodes.new("ShaderNodeAttribute")
            attribute.attribute_name = value
            links.new(attribute.outputs["Color"], socket)
        else:
            socket.default_value = value
    thing.data.materials.clear()
    thing.data.materials.append(made)


def dress(thing):
    if thing.type == "POINTCLOUD":
        material(thing, Base_Color="displayColor", Alpha="displayOpacity")
    elif thing.type == "VOLUME":
        fire = {"Blackbody_Intensity": 10, "Temperature": 1.2}  # which multiplies the grid of that name
        material(thing, "ShaderNodeVolumePrincipled", "Volume", Density=8, Color=(0.2, 0.2, 0.2, 1), **fire)
    elif thing.name == "Liquid":
        material(thing, Base_Color=(0.6, 0.86, 1, 1), Transmission_Weight=1, IOR=1.333, Roughness=0)
    elif thing.name == "glass":
        material(thing, Base_Color=(1, 1, 1, 1), Transmission_Weight=1, IOR=1.45, Roughness=0)


def light(scene, sky):
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.8 * sky, 0.88 * sky, sky, 1)
    bpy.ops.object.light_add(type="SUN", rotation=(math.radians(50), 0, math.radians(50)))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 4, math.radians(25)


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("usd", type=Path)
parser.add_argument("picture", type=Path)
parser.add_argument("--frame", type=int, help="by default, the last")
parser.add_argument("--width", type=int, default=960)
parser.add_argument("--samples", type=int, default=32)
parser.add_argument("--sky", type=float, default=1.5, help="its brightness; a fire wants about 0.02")
parser.add_argument("--save", type=Path, metavar="FILE.blend")
flags = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
rate = Usd.Stage.Open(str(flags.usd)).GetFramesPerSecond()  # which Blender's importer doesn't take over
scene.render.fps, scene.render.fps_base = math.ceil(rate), math.ceil(rate) / rate
bpy.ops.wm.usd_import(filepath=str(flags.usd.resolve()))
for thing in scene.objects:
    dress(thing)
light(scene, flags.sky)

scene.camera = scene.objects["Camera"]
film = scene.camera.data
scene.render.resolution_x = flags.width
scene.render.resolution_y = round(flags.width * film.sensor_height / film.sensor_width)
scene.render.engine, scene.cycles.samples = "CYCLES", flags.samples
scene.view_settings.look = "AgX - Medium High Contrast"
scene.frame_set(scene.frame_end if flags.frame is None else flags.frame)
if flags.save:
    bpy.ops.wm.save_as_mainfile(filepath=str(flags.save.resolve()))
scene.render.filepath = str(flags.picture.resolve())
bpy.ops.render.render(write_still=True)
