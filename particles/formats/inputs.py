"""The files that a scene names and uses, and whether they can be read."""

from collections.abc import Callable, Iterator
from pathlib import Path

from particles.errors import SceneError
from particles.files import check_readable
from particles.formats.animated_distance import bake_animation
from particles.formats.cameras.file import read_camera
from particles.formats.code import source_of
from particles.formats.distance import bake_distance
from particles.formats.readers.arrays import ARRAY_BYTES
from particles.formats.readers.bodies import read_bodies
from particles.formats.readers.common import stamp_of
from particles.formats.readers.environment import read_environment
from particles.formats.readers.field import read_field
from particles.formats.readers.gltf_animation import clip_of
from particles.formats.readers.lettering import text_notices
from particles.formats.readers.mesh import read_faces
from particles.formats.readers.picture import read_picture
from particles.formats.readers.svg import trace_svg
from particles.formats.sound import read_sound
from particles.formats.surface import surface_of
from particles.scene import colliders
from particles.scene.forces import Code, Follow, VectorField
from particles.scene.look import Look
from particles.scene.model import Scene
from particles.scene.params import Item, Model, specs
from particles.scene.paths import Step
from particles.scene.problems import Problem
from particles.scene.schema import tables_of
from particles.scene.shapes import SAMPLED, Shape
from particles.scene.timeline import Timeline
from particles.scene.view import Camera, Render

_DRAWING_READERS: dict[str, Callable[[Path], object]] = {
    "texture": read_picture,
    "ribbon_texture": read_picture,
    "mesh": read_faces,
    "environment": read_environment,
}


def named_files(scene: Scene) -> dict[tuple[Step, ...], Path]:
    """Each file in use, by the path of the key that names it."""
    return {
        (*steps, key): value
        for steps, model in _tables_in_use(scene, ())
        for key, value in model
        if isinstance(value, Path) and specs(type(model))[key].applies_to(model)
    }


def needed_files(scene: Scene) -> dict[tuple[Step, ...], Path]:
    """Those files, but for any font that is missing: another font stands in for it."""
    return {steps: path for steps, path in named_files(scene).items() if steps[-1] != "font" or stamp_of(path)}


def font_notices(scene: Scene) -> list[str]:
    """A sentence for each font that is missing, and for letters that no font has."""
    return [
        f"{table}.{index}: {sentence}"
        for table in ("emitter", "group", "force")
        for index, item in enumerate(getattr(scene, table))
        if isinstance(item, Shape) and item.shape == "text" and not item.muted
        for sentence in text_notices(item.text, item.font, item.typeface)
    ]


def missing_files(scene: Scene) -> list[Problem]:
    """The quick check, which reads nothing."""
    problems = []
    for steps, path in needed_files(scene).items():
        try:
            check_readable(path, ARRAY_BYTES, SceneError)
        except SceneError as error:
            problems.append(Problem(steps, str(error)))
    return problems


def unreadable_files(scene: Scene) -> list[Problem]:
    """The full check, which reads every file as the solvers will, and so fills the readers' cache. It runs no code."""
    problems = []
    for steps, model in _tables_in_use(scene, ()):
        for key in _input_keys(model):
            try:
                _read_input(model, key)
            except SceneError as error:
                problems.append(Problem((*steps, key), str(error)))
    return problems


def _tables_in_use(model: Model, steps: tuple[Step, ...]) -> Iterator[tuple[tuple[Step, ...], Model]]:
    if isinstance(model, Item) and model.muted:
        return
    yield steps, model
    for key, value in model:
        if value and tables_of(type(model), key) and specs(type(model))[key].applies_to(model):
            if isinstance(value, Model):
                yield from _tables_in_use(value, (*steps, key))
            else:
                for index, item in enumerate(value):
                    yield from _tables_in_use(item, (*steps, key, index))


def _input_keys(model: Model) -> tuple[str, ...]:
    match model:
        case Shape(shape="text"):
            return ("font" if model.font else "text",)
        case Code(file=None):
            return ("code",)
        case Timeline():
            return ("sound",)
        case Look():
            return "texture", "ribbon_texture", "mesh"
        case Render():
            return ("environment",)
    return ("file",)


def _read_input(model: Model, key: str) -> None:
    match model:
        case Code():
            source_of(model)
        case Shape() if model.shape in SAMPLED:
            surface_of(model)
        case Shape(shape="file" | "points", file=Path() as file):
            read_bodies(file)
        case Timeline(sound=Path() as file):
            read_sound(file)
        case Camera(file=Path() as file):
            read_camera(file, model.name)
        case Follow(file=Path() as file) | VectorField(file=Path() as file):
            (trace_svg if isinstance(model, Follow) else read_field)(file)
        case colliders.Mesh(file=Path() as file) if clip_of(file, model.animation):
            bake_animation(file, model.animation.clip, model.resolution)
        case colliders.Mesh(file=Path() as file):
            bake_distance(file, model.resolution)
        case Shape(shape="file") | VectorField() | colliders.Mesh():
            raise SceneError('is missing. Name a file, as in file = "folder/name".')
        case Look() | Render() if getattr(model, key) and specs(type(model))[key].applies_to(model):
            _DRAWING_READERS[key](getattr(model, key))
