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


def launch_program(runtime: Runtime) -> Program:
    return runtime.program(
        "effects/launch.cl",
        structs=(*DRAWABLE_STRUCTS, DRIVER),
        defines=DRAWABLE_DEFINES | DRIVER_DEFINES,
        headers={HEADER: ATTRIBUTES.header()},
    )
