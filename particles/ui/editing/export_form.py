"""The Render dialog's settings: what each kind of output offers, and how they go to and from the scene."""

import math
from dataclasses import dataclass
from typing import Any

from particles.scene.export import PICTURE_FORMATS, SHEET, SHEET_FRAMES, ExportSettings
from particles.scene.model import Scene
from particles.scene.spans import Span
from particles.scene.systems import has_liquid, has_volume

_EVERY_PICTURE = ("size", "supersample", "motion_blur", "shutter", "fit", "holdout")
_USD = "up", "size", "liquid", "detail", "grids"
_FIELD = "up", "field", "emitter", "resolution", "box"
_PREVIEW_SIDE, _PREVIEW_FRAMES = 320, 96


@dataclass(frozen=True)
class OutputKind:
    title: str
    suffixes: tuple[str, ...]  # the first is the usual one
    about: str
    has_length: bool = True
    data_options: tuple[str, ...] = ()  # of a kind that `particles export` writes

    @property
    def is_picture(self) -> bool:
        return self.suffixes[0] in PICTURE_FORMATS

    @property
    def is_sheet(self) -> bool:
        return self.suffixes[0] == SHEET

    @property
    def resumes(self) -> bool:
        return self.has_length and self.suffixes[0] in (".png", ".exr")

    @property
    def options(self) -> tuple[str, ...]:
        """The keys of `ExportSettings` that it takes, apart from its times."""
        if not self.is_picture:
            return self.data_options
        return *_EVERY_PICTURE, *PICTURE_FORMATS[self.suffixes[0]].options, *("loop", "fade") * self.has_length

    @property
    def size(self) -> tuple[int, int]:
        return PICTURE_FORMATS.get(self.suffixes[0], PICTURE_FORMATS[".png"]).size

    @property
    def fps(self) -> float:
        return PICTURE_FORMATS[self.suffixes[0]].fps if self.is_picture else 24


KINDS = (
    OutputKind("MP4 video", (".mp4",), "H.264 with the sound. It plays anywhere."),
    OutputKind("WebM video", (".webm",), "VP9 with the sound, and alpha for the web."),
    OutputKind("GIF", (".gif",), "256 colours a frame, at up to 50 frames a second."),
    OutputKind("ProRes 4444", (".mov",), "For editing and compositing, with alpha and the sound."),
    OutputKind("Flipbook", (SHEET,), "A sprite sheet for a game engine, with its maps and a JSON file."),
    OutputKind("PNG sequence", (".png",), "NAME-0000.png and so on. An interrupted render resumes."),
    OutputKind("PNG still", (".png",), "One picture.", has_length=False),
    OutputKind("EXR sequence", (".exr",), "NAME-0000.exr and so on, in linear light with passes. They resume."),
    OutputKind("EXR still", (".exr",), "One picture of linear, premultiplied light, with passes.", has_length=False),
    OutputKind("USD", (".usdc", ".usda", ".usd"), "The whole animation, for a 3-D program.", True, _USD),
    OutputKind("OpenVDB sequence", (".vdb",), "The gas, in NAME-0000.vdb and so on.", True, ("up", "grids")),
    OutputKind("Vector field", (".fga",), "The gas's velocity or the forces, for Unreal.", False, _FIELD),
    OutputKind("Particle table", (".ply", ".csv", ".npz", ".vtp"), "One moment, as PLY, CSV, NPZ or VTP.", False),
)


def suffix_of(name: str, kind: OutputKind) -> str:
    return next((suffix for suffix in kind.suffixes if name.lower().endswith(suffix)), "")


def emitter_names(scene: Scene) -> list[str]:
    """Of the emitters and groups whose forces a vector field can hold."""
    return [item.name for item in (*scene.emitter, *scene.group) if item.name and not item.muted]


class ExportForm:
    def __init__(self) -> None:
        self.kind, self.name = KINDS[0], ""
        self.range: Span = 0.0, 0.0
        self.moment = 0.0  # of a kind that has no length
        self.whole = True  # a sheet spans the whole of a one-shot effect, whatever the range
        self.one_shot: Span | None = None  # the scene's
        self.frames = SHEET_FRAMES
        self.camera_suffix = ""  # of the file that a picture's camera is written to, if any
        self.values: dict[str, Any] = dict(ExportSettings(size=self.kind.size, fps=self.kind.fps))
        self._needless: set[str] = set()

    @property
    def options(self) -> tuple[str, ...]:
        """Those of its kind that the scene has a use for."""
        return tuple(key for key in self.kind.options if key not in self._needless)

    def suit(self, scene: Scene) -> None:
        """Leave out the settings for what the scene lacks."""
        self._needless = set() if has_liquid(scene) else {"liquid", "detail"}
        if not has_volume(scene):
            self._needless |= {"grids", "field"}
        if self.values["emitter"] not in emitter_names(scene):
            self.values["emitter"] = ""
        elif self.values["emitter"]:
            self.values["field"] = "forces"

    @property
    def spans_effect(self) -> bool:
        return bool(self.kind.is_sheet and self.whole and self.one_shot)

    @property
    def span(self) -> Span:
        return self.one_shot if self.one_shot and self.spans_effect else self.range

    def kind_for(self, name: str) -> OutputKind | None:
        """The kind that a file's name asks for. The present one stays if it fits."""
        best = max((self.kind, *KINDS), key=lambda kind: len(suffix_of(name, kind)))
        return best if suffix_of(name, best) else None

    def use(self, kind: OutputKind, *, rename: bool = True) -> None:
        """Change the kind. A size or rate that the user has chosen stays, and a first sheet starts ready for a game."""
        old, self.kind, values = self.kind, kind, self.values
        if values["size"] == old.size or kind.is_sheet != old.is_sheet:
            values["size"] = kind.size
        if values["fps"] == old.fps:
            values["fps"] = kind.fps
        if kind.is_sheet != old.is_sheet:
            values |= {"fit": kind.is_sheet, "transparent": kind.is_sheet, "loop": kind.is_sheet and not self.one_shot}
            values |= {"premultiplied": False, "background": False}
        if kind.suffixes[0] == ".mov" and old is not kind:
            values["transparent"] = True
        if rename:
            self.name = self.name[: len(self.name) - len(suffix_of(self.name, old))] + kind.suffixes[0]

    def take(self, settings: ExportSettings) -> None:
        """Start from what a scene remembers. The times that it leaves out stay as they are."""
        name, timed = settings.file, bool(settings.seconds or settings.frames or settings.loop or "#" in settings.file)
        longest = max(len(suffix_of(name, kind)) for kind in KINDS)
        fitting = [kind for kind in KINDS if longest and len(suffix_of(name, kind)) == longest]
        if not fitting:
            return
        self.kind, self.name = next((kind for kind in fitting if kind.has_length == timed), fitting[0]), name
        self.values = dict(settings) | {"size": settings.size or self.kind.size, "fps": settings.fps or self.kind.fps}
        counted = settings.frames and (settings.fps or not (self.kind.is_sheet and self.one_shot))
        seconds = settings.seconds or (settings.frames / self.values["fps"] if counted else None)
        start, camera = settings.start or 0.0, settings.write_camera.lower()
        self.camera_suffix = ".usda" if ".usd" in camera[-5:] else ".glb" if camera else ""
        self.whole = not (seconds or settings.start)
        self.frames = settings.frames or (max(round(seconds * self.values["fps"]), 1) if seconds else SHEET_FRAMES)
        if not self.kind.has_length:
            self.moment = start + (0.0 if self.kind.is_picture else settings.seconds or 0.0)
        elif seconds or start:
            self.range = start, start + (seconds or self.range[1] - self.range[0])

    def flags(self, file: str) -> dict[str, Any]:
        """Those of the command that writes this kind to that file."""
        kind, (start, end) = self.kind, self.range
        flags = {key: self.values[key] for key in self.options if kind.is_picture or self.values[key]}
        if not flags.get("loop"):
            flags.pop("fade", None)
        if kind.is_picture and self.camera_suffix:
            stem = file[: len(file) - len(suffix_of(file, kind))].rstrip("#-_.")
            flags["write_camera"] = f"{stem}.camera{self.camera_suffix}"
        if "size" in flags:
            flags["size"] = "x".join(map(str, flags["size"]))
        if not kind.has_length:
            return flags | {"start" if kind.is_picture else "seconds": self.moment}
        times = {} if self.spans_effect else {"start": start, "seconds": round(end - start, 6)}
        return flags | times | ({"frames": self.frames} if kind.is_sheet else {"fps": f"{self.values['fps']:g}"})

    def settings(self, file: str) -> dict[str, Any]:
        """The keys of `ExportSettings`, for the scene to remember."""
        flags = self.flags(file)
        return flags | {key: self.values[key] for key in ("size", "fps") if key in flags} | {"file": file}

    def preview_flags(self) -> dict[str, Any]:
        """Those of a sheet to play. A flipbook is its own preview, and any other kind gets a small, rough one."""
        flags, (start, end) = self.flags(""), self.range
        if self.kind.is_sheet:
            return flags | {"write_camera": None}
        size = self.values["size"]
        small = (max(round(side * _PREVIEW_SIDE / max(size)), 16) for side in size)
        frames = max(math.ceil((end - start) * self.values["fps"]), 1) if self.kind.has_length else 1
        clear = flags.get("transparent") or ("background" in flags and not flags["background"])
        return {key: flags[key] for key in ("fit", "holdout", "loop") if key in flags} | {
            "size": "x".join(map(str, small)),
            "start": start if self.kind.has_length else self.moment,
            "seconds": end - start if self.kind.has_length else 1.0,
            "frames": min(frames, _PREVIEW_FRAMES),
            "transparent" if clear else "background": True,
        }
