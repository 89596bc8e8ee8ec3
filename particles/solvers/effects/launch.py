"""An emitter's `hold` and `speed_driver`, which decide when and how fast its particles leave."""

from particles.compute.program import Program
from particles.compute.runtime import Runtime
from particles.scene.emitters import Emitter
from particles.solvers.attributes import HEADER
from particles.solvers.drawable import DRAWABLE_DEFINES, DRAWABLE_STRUCTS
from particles.solvers.drivers import DRIVER, DRIVER_DEFINES
from particles.solvers.effects.ring import ATTRIBUTES


def has_launch(emitter: Emitter) -> bool:
    return bool(emitter.hold or emitter.speed_driver)


def waits_ageless(emitter: Emitter) -> bool:
    """Whether its held particles don't age. Only a single burst's can wait for ever, since no births need their slots.

    A hold that goes by age would never end.
    """
    repeats = emitter.rate or emitter.distance_rate or emitter.burst_interval or emitter.parent
    return bool(emitter.hold and emitter.hold.by not in ("age", "life") and not repeats)


def launch_program(runtime: Runtime) -> Program:
    return runtime.program(
        "effects/launch.cl",
        structs=(*DRAWABLE_STRUCTS, DRIVER),
        defines=DRAWABLE_DEFINES | DRIVER_DEFINES,
        headers={HEADER: ATTRIBUTES.header()},
    )
