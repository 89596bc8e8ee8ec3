"""Blender's half of check_blender.py. It runs inside Blender, and does what `jobs.json` in a folder asks."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector


def start(size: list[int], fps: int) -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.render.fps = *size, fps
    return scene


def load(scene: Any, names: list[str]) -> None:
    for name in names:
        if name.endswith(".vdb"):
            bpy.ops.object.volume_import(filepath=name, use_sequence_detection=False, align="WORLD")
        elif name.endswith(".glb"):
            bpy.ops.import_scene.gltf(filepath=name)
        else:
            bpy.ops.wm.usd_import(filepath=name)
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")


def render(scene: Any, files: list[str], frame: int, picture: str, extinction: float, voxel: float) -> dict[str, Any]:
    """Render what covers the picture, and return the point clouds' attributes. Smoke only absorbs."""
    load(scene, files)
    for made in bpy.data.materials:
        made.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 1
    for thing in (thing for thing in scene.objects if thing.type == "VOLUME"):
        smoke = bpy.data.materials.new("smoke")
        smoke.use_nodes = True
        nodes = smoke.node_tree.nodes
        nodes.clear()
        shader = nodes.new("ShaderNodeVolumePrincipled")
        shader.inputs["Color"].default_value, shader.inputs["Density"].default_value = (0, 0, 0, 1), extinction
        smoke.node_tree.links.new(shader.outputs[0], nodes.new("ShaderNodeOutputMaterial").inputs["Volume"])
        thing.data.materials.append(smoke)
        if bpy.app.version < (5, 0):  # it draws any grid, even one that OpenVDB made, half a voxel along each axis
            bpy.context.view_layer.update()
            thing.matrix_world @= Matrix.Translation([-voxel / 2] * 3)
    scene.render.engine, scene.render.film_transparent, scene.render.filepath = "CYCLES", True, picture
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 16, False, 1
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    found = {}
    for thing in (thing for thing in scene.objects if thing.type in ("POINTCLOUD", "MESH")):
        attributes = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes
        if "velocity" in attributes:
            turn = thing.matrix_world.to_3x3()
            found[thing.name] = {
                "velocity": [list(turn @ item.vector) for item in attributes["velocity"].data],
                "id": [item.value for item in attributes["id"].data] if "id" in attributes else [],
            }
    return found


def project(scene: Any, files: list[str], frames: list[int], points: list[list[float]]) -> list[list[list[float]]]:
    """Where the camera sees the points in each frame, in pixels from the middle, with y up."""
    load(scene, files)
    size, seen = (scene.render.resolution_x, scene.render.resolution_y), []
    for frame in frames:
        scene.frame_set(frame)
        shares = [world_to_camera_view(scene, scene.camera, Vector((x, -z, y))) for x, y, z in points]
        seen.append([[(share[axis] - 0.5) * size[axis] for axis in (0, 1)] for share in shares])
    return seen


def shoot(scene: Any, stem: str, frames: list[int], points: list[list[float]]) -> list[list[list[float]]]:
    """Film with a camera on a turning arm that rolls and zooms, and export it as glTF and as USD."""
    bpy.ops.object.empty_add(location=(0.3, 0, 0.5))
    arm = bpy.context.object
    bpy.ops.object.camera_add(location=(0, -6, 1))
    camera = bpy.context.object
    camera.parent, scene.frame_end = arm, frames[-1]
    for frame, turn, roll, lens in ((1, -20, 0, 35), (frames[-1], 100, 25, 70)):
        arm.rotation_euler.z, camera.data.lens = math.radians(turn), lens
        camera.rotation_euler = math.radians(82), math.radians(roll), 0
        for owner, key in ((arm, "rotation_euler"), (camera, "rotation_euler"), (camera.data, "lens")):
            owner.keyframe_insert(key, frame=frame)
    bpy.ops.wm.usd_export(filepath=f"{stem}.usdc", export_animation=True)
    bpy.ops.export_scene.gltf(
        filepath=f"{stem}.glb",
        export_cameras=True,
        export_animation_mode="SCENE",
        export_pointer_animation=True,
        export_anim_slide_to_zero=False,
    )
    return project(scene, [], frames, points)


def read_grids(_: Any, file: str, shape: list[int], arrays: str) -> dict[str, Any]:
    """Copy a file's grids into arrays with OpenVDB itself. Return where its first and last voxels lie."""
    bpy.utils.expose_bundled_modules()
    import openvdb

    grids, copies = openvdb.readAll(file)[0], dict[str, Any]()
    for grid in grids:
        copies[grid.name] = np.zeros(shape + [3] * (grid.valueTypeName == "vec3s"), np.float32)
        grid.copyToArray(copies[grid.name])
    np.savez(arrays, **copies)
    corners = [grids[0].transform.indexToWorld(index) for index in ((0, 0, 0), tuple(side - 1 for side in shape))]
    return {"corners": corners, "version": openvdb.LIBRARY_VERSION}


def main(folder: Path) -> None:
    order = json.loads((folder / "jobs.json").read_text("utf-8"))
    actions: dict[str, Any] = {action.__name__: action for action in (render, project, shoot, read_grids)}
    answers = {
        name: actions[action](start(order["size"], order["fps"]), **keys)
        for name, (action, keys) in order["jobs"].items()
    }
    (folder / "answers.json").write_text(json.dumps(answers | {"version": bpy.app.version_string}), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
