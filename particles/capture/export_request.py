"""Checking the flags of `particles export`, and turning them into a schedule before any work starts."""

import math
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from os.path import realpath
from pathlib import Path
from typing import Any, Self

from particles.capture.geometry.camera import check_camera_path
from particles.capture.geometry.force_field import sampled_forces
from particles.capture.geometry.options import FGA, GEOMETRY_SUFFIXES, VDB, GeometryOptions
from particles.capture.geometry.outputs import NO_GAS, check_gas_files, is_field_of_gas
from particles.capture.request import as_flag
from particles.capture.schedule import FrameSchedule
from particles.capture.sequence import Sequence, is_pattern
from particles.capture.series import SERIES_SUFFIXES
from particles.capture.shot import MOST_FRAMES, check_within, frames_in, parse_fps
from particles.capture.tables import WRITERS
from particles.errors import InputError
from particles.extras import require_usd
from particles.files import check_writable
from particles.formats.cameras.file import USD_SUFFIXES
from particles.formats.scene_file import SNAPSHOT_SUFFIX
from particles.scene.model import Scene
from particles.scene.solvers import SOLVERS
from particles.scene.systems import has_liquid, has_volume, running_solvers

MOST_STEPS = 10**12

_USUAL_MOMENTS = 1000  # in a table over time, at most, unless --every says otherwise
_USUAL_SECONDS = 5.0  # of an animation whose scene has no end


@dataclass(frozen=True)
class ExportRequest(GeometryOptions):
    """The flags of `particles export`. A mistake shows when it is made, or else in `schedule`, before any work.

    With `every`, file n has the state after n × every steps, and the last one that after all of them. With `series`,
    those states and the one before the first step go into one table. With `fps`, frames are those of a render.
    """

    path: Path | None
    steps: int | None = None
    every: int | None = None
    inputs: Collection[Path] = ()  # which it refuses to replace
    series: bool = False
    health: Path | None = None
    _: KW_ONLY
    seconds: float | None = None
    fps: str | None = None
    start: float = 0.0
    write_camera: Path | None = None

    @classmethod
    def of(cls, path: Path | None, inputs: Collection[Path] = (), **flags: Any) -> Self:
        """From flags as Python or a scene spells them. None stands for the default."""
        typed = {name: as_flag(name, value) for name, value in flags.items() if value is not None}
        return cls(path, inputs=inputs, **typed)

    def __post_init__(self) -> None:
        if not (outputs := [path for path in (self.path, self.health, self.write_camera) if path]):
            raise InputError("Name a file to write: -o FILE, --health FILE.csv or --write-camera FILE.")
        if self.series and self.suffix not in SERIES_SUFFIXES:
            raise InputError(f"--series writes one table. Give -o a name that ends in {' or '.join(SERIES_SUFFIXES)}.")
        if self.health and self.health.suffix.lower() != ".csv":
            raise InputError(f"{self.health}: --health writes a CSV table. Give its name the suffix .csv.")
        if len(set(map(realpath, outputs))) < len(outputs):
            raise InputError("-o and --health each need a file of their own, and so does --write-camera.")
        if self.path and self.suffix not in (suffixes := (*WRITERS, *GEOMETRY_SUFFIXES, SNAPSHOT_SUFFIX)):
            raise InputError(f"{self.path}: its suffix says what to write. Use one of {', '.join(suffixes)}.")
        self._check_times()
        self.check_options(self.suffix, self.write_camera)
        if self.path:
            self._check_path(self.path)
        if self.health:
            check_writable(self.health, self.inputs)
        if self.write_camera:
            check_camera_path(self.write_camera, self.inputs)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else ""

    @property
    def numbered(self) -> bool:
        """Whether it writes a sequence of files."""
        return bool(self.path and (self.every or self.fps)) and not self.series and self.suffix not in USD_SUFFIXES

    def is_of_gas(self, scene: Scene) -> bool:
        """Whether its files hold the gas alone."""
        return self.suffix == VDB or (self.suffix == FGA and is_field_of_gas(scene, self))

    def schedule(self, scene: Scene, began: int = 0) -> FrameSchedule:
        """Check what depends on the scene, and return the moments to write. `began` counts a snapshot's steps."""
        schedule = self._schedule(scene, began)
        if self.is_of_gas(scene) or self.grids:
            if not has_volume(scene):
                raise InputError(NO_GAS)
        elif self.suffix == FGA:
            sampled_forces(scene, self.emitter)
        if self.suffix in WRITERS and all(SOLVERS[name].volume for name in running_solvers(scene)):
            raise InputError(f"{self.path}: holds particles, and this scene has only a gas. Write a .vdb or a .usdc.")
        if (self.liquid or self.detail) and not has_liquid(scene):
            raise InputError("--liquid and --detail are for a liquid, and this scene has none.")
        if self.path and self.suffix in USD_SUFFIXES and has_volume(scene):
            check_gas_files(self.path, schedule.numbers, self.inputs)
        if self.path and self.numbered:
            (sequence := Sequence(self.path)).check(schedule.numbers, self.inputs)
            if self.health and sequence.has(self.health, schedule.numbers):
                raise InputError(f"{self.health}: is one of the numbered files too. Give --health another name.")
        return schedule

    @property
    def _is_animation(self) -> bool:
        """Whether it has a frame for each step, and a length, unless it is told otherwise."""
        return self.suffix in USD_SUFFIXES or bool(self.write_camera and not self.path)

    def _schedule(self, scene: Scene, began: int) -> FrameSchedule:
        step, seconds, steps = scene.step / scene.time_scale, self.seconds, self.steps  # in seconds of the film
        if steps is None and seconds is None and (self.fps or self._is_animation):
            end = 0 if began else (scene.timeline.end or 0) / scene.time_scale
            seconds = end - self.start if end > self.start else _USUAL_SECONDS
        if self.fps:
            fps = parse_fps(self.fps)
            first = frames_in("--start", self.start, fps, least=0)
            length = frames_in("--seconds", (steps or 0) * step if seconds is None else seconds, fps)
            return FrameSchedule.of_frames(scene, range(first, first + length), fps)
        skipped = round(min(self.start / step, MOST_STEPS))
        steps = skipped + (steps or round(min((seconds or 0) / step, MOST_STEPS)))
        thinned = -(-steps // _USUAL_MOMENTS) if self.series or self.health else steps
        every = self.every or (1 if self._is_animation or self.write_camera else thinned) or 1
        if (steps - skipped) // every > MOST_FRAMES:
            raise InputError(f"That is more than the limit of {MOST_FRAMES:,} frames. Give --every or --fps.")
        return FrameSchedule.of_steps(scene, steps, every, began, skipped)

    def _check_times(self) -> None:
        if self.steps is not None and self.seconds is not None:
            raise InputError("Give --steps or --seconds, not both.")
        if self.every is not None and self.fps is not None:
            raise InputError("Give --every or --fps, not both.")
        check_within("--steps", self.steps or 0, 0, MOST_STEPS)
        for flag, seconds in (("--seconds", self.seconds or 0), ("--start", self.start)):
            if not 0 <= seconds < math.inf:
                raise InputError(f"{flag} must be 0 or more, not {seconds}.")
        if (self.fps is not None or self.start) and (self.health or self.suffix not in ("", *GEOMETRY_SUFFIXES)):
            raise InputError(f"--fps and --start are for {', '.join(GEOMETRY_SUFFIXES)}. For tables, give --every.")
        if self.fps is not None:
            parse_fps(self.fps)
        if self.every is not None:
            if not (self.steps or self.seconds or (self.steps is None and self._is_animation)):
                raise InputError("--every needs --steps or --seconds, which says where the sequence ends.")
            least = max(-(-(self.steps or 0) // MOST_FRAMES), 1)
            check_within("--every", self.every, least, self.steps or MOST_STEPS)

    def _check_path(self, path: Path) -> None:
        if self.suffix in USD_SUFFIXES:
            require_usd()
        if self.numbered:
            check_writable(Sequence(path)[1])  # `schedule` checks the real numbers, which a snapshot shifts
        elif not is_pattern(path):
            check_writable(path, self.inputs)
        elif self.suffix in USD_SUFFIXES:
            raise InputError(f"{path}: names a sequence, but one USD file holds all the frames. Name one file.")
        else:
            remedy = "Leave out --series" if self.series else "Add --every"
            raise InputError(f"{path}: names a sequence. {remedy}, or name one file.")
