"""SVG drawings: as a picture, which resvg renders, or as the lines of their paths, which svgelements traces."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

import numpy as np

from particles.errors import SceneError
from particles.files import read_text
from particles.formats.readers.cache import cached
from particles.formats.readers.common import (
    MIB,
    ContentError,
    Doubles,
    Floats,
    blaming,
    checked_doubles,
    linear_from_srgb,
)
from particles.formats.readers.fonts import default_face

if TYPE_CHECKING:
    from PIL import Image

SVG_SUFFIXES = (".svg",)
SVG_BYTES = 16 * MIB
MOST_ELEMENTS = 100_000  # with every <use> written out
MOST_DEPTH = 100
MOST_SEGMENTS = 100_000

_NAMESPACE = "{http://www.w3.org/2000/svg}"
_INK_PIXELS = 1200  # along the longer side of what is drawn
_LARGEST_PAGE = 4096
_STEPS_PER_BEND = 24
_DPI = 96.0


@dataclass(frozen=True, eq=False)
class Polyline:
    """A closed one ends with its first point."""

    points: Doubles  # (n, 3)

    @property
    def closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())


@dataclass(frozen=True, eq=False)
class Paths:
    lines: tuple[Polyline, ...]


@cached
def draw_svg(path: Path) -> Floats:
    """Return the drawing, cropped to what it paints, as `read_picture` would."""
    with blaming(path, "an SVG drawing"):
        text, root = _checked(path)
        has_text = root.find(f".//{_NAMESPACE}text") is not None
        page = _rendered(text, path.parent, _INK_PIXELS, has_text)
        if not (box := page.getbbox()):
            raise ContentError("paints nothing on its page. Give its shapes a fill or a stroke, and move them onto it.")
        if (share := max(box[2] - box[0], box[3] - box[1]) / _INK_PIXELS) < 0.7:
            page = _rendered(text, path.parent, min(round(_INK_PIXELS / share), _LARGEST_PAGE), has_text)
        levels = np.asarray(page.crop(page.getbbox()))
        pixels: Floats = linear_from_srgb(np.arange(256) / 255)[levels]
        pixels[..., 3] = levels[..., 3] / np.float32(255)
        return pixels


@cached
def trace_svg(path: Path) -> Paths:
    """Return the outlines of the drawing's shapes in the xy plane, with y up: centred, and 1 wide."""
    import svgelements

    with blaming(path, "an SVG drawing"):
        shapes = svgelements.SVG.parse(io.StringIO(_checked(path)[0]), ppi=_DPI).elements()
        outlines = [
            abs(svgelements.Path(shape))
            for shape in shapes
            if isinstance(shape, svgelements.Shape) and shape.values.get("visibility") != "hidden"
        ]
        if (segments := sum(map(len, outlines))) > MOST_SEGMENTS:
            raise ContentError(f"has {segments:,} path segments; the limit is {MOST_SEGMENTS:,}. Simplify it.")
        traced = (_points_of(part) for outline in outlines for part in outline.as_subpaths())
        lines = [checked_doubles(line * (1, -1), "a path's point") for line in traced if np.ptp(line, axis=0).any()]
        if not lines:
            raise ContentError("has no paths to follow. Convert its text or pictures to paths.")
        every = np.concatenate(lines)
        centre, (width, height) = (every.min(axis=0) + every.max(axis=0)) / 2, np.ptp(every, axis=0)
        size = width if width > 0.01 * height else height  # an upright line is 1 high
        return Paths(tuple(Polyline(np.pad((line - centre) / size, ((0, 0), (0, 1)))) for line in lines))


def _points_of(subpath: Any) -> Doubles:
    import svgelements

    points: list[Any] = []
    for segment in subpath:
        if not points and not isinstance(segment, svgelements.Move):
            points.append(tuple(segment.start))
        if isinstance(segment, svgelements.Curve):
            points += list(segment.npoint(np.arange(1, _STEPS_PER_BEND) / _STEPS_PER_BEND))
        points.append(tuple(segment.end))
    line = np.array(points, np.float64)
    if math.dist(line[0], line[-1]) < 1e-6 * np.ptp(line, axis=0).max():
        line[-1] = line[0]
    return line


def _checked(path: Path) -> tuple[str, ElementTree.Element]:
    """Return the file's text and its root, unless it would exhaust a library's stack or the memory."""
    text = read_text(path, SVG_BYTES, SceneError).strip()
    root = ElementTree.fromstring(text)
    if root.tag == "svg":  # copied out of a web page, where it needs no namespace
        text = text.replace("<svg", f'<svg xmlns="{_NAMESPACE[1:-1]}"', 1)
        root = ElementTree.fromstring(text)
    if root.tag != f"{_NAMESPACE}svg":
        raise ContentError("is XML, but not an SVG drawing. Export it as one.")
    by_id = {f"#{element.get('id')}": element for element in root.iter() if "id" in element.attrib}
    waiting, seen = [(root, 0)], 0
    while waiting:
        element, depth = waiting.pop()
        if (seen := seen + 1) > MOST_ELEMENTS or depth > MOST_DEPTH:
            raise ContentError(
                f"has more than {MOST_ELEMENTS:,} elements, or nests over {MOST_DEPTH} deep. Simplify it."
            )
        links = (link for key, link in element.items() if key.endswith("href") and element.tag.endswith("}use"))
        waiting += [(child, depth + 1) for child in (*element, *(by_id[link] for link in links if link in by_id))]
    return text, root


def _rendered(text: str, folder: Path, side: int, has_text: bool) -> "Image.Image":
    import resvg_py
    from PIL import Image

    png = resvg_py.svg_to_bytes(
        text,
        width=side,
        height=side,
        dpi=_DPI,
        resources_dir=str(folder),
        skip_system_fonts=not has_text,
        font_files=[str(default_face().path), str(default_face().path.with_name("Roboto-Regular.ttf"))],
        # Text whose font is missing falls back on the serif family, and would vanish if that were missing too.
        font_family="Roboto",
        serif_family="Roboto",
        sans_serif_family="Roboto",
    )
    return Image.open(io.BytesIO(png)).convert("RGBA")
