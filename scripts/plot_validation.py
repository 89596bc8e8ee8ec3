"""Runs the solvers' validation experiments, and redraws the plots and the table of docs/validation.md."""

import argparse
import importlib
import re
import sys
from contextlib import closing
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from particles.bench.validation.check import Check
from particles.compute.devices import describe
from particles.compute.runtime import Runtime

SOLVERS = ("effects", "fluid", "nbody", "flock", "granular", "gas")
COLOURS = ("#2a68d8", "#e0562c", "#1d9a6c", "#8a4fd0", "#777777")
TABLE = re.compile(r"(<!-- results -->\n).*(<!-- end -->)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="the OpenCL device whose name contains this")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent.parent / "docs")
    arguments = parser.parse_args()
    with closing(Runtime.create(arguments.device)) as runtime:
        checks = {
            name: importlib.import_module(f"particles.bench.validation.{name}").validate(runtime) for name in SOLVERS
        }
        text = f"Measured on {describe(runtime.device)}.\n"
    for solver, own in checks.items():
        plot(own).savefig(arguments.docs / "pictures" / f"validation-{solver}.png", dpi=80, metadata={"Software": None})
        text += section(solver, own)
    page = arguments.docs / "validation.md"
    page.write_text(TABLE.sub(lambda found: found[1] + text + found[2], page.read_text("utf-8")), "utf-8")
    print(text)
    sys.exit(0 if all(check.passed for own in checks.values() for check in own) else 3)


def section(solver: str, checks: list[Check]) -> str:
    rows = "".join(
        f"| {each.title} | {each.target} | {each.measured} | {'met' if each.passed else '**missed**'} |\n"
        for each in checks
    )
    return (
        f"\n## [{solver}]({solver}.md)\n\n| Experiment | Must hold | Measured | |\n|---|---|---|---|\n{rows}"
        f"\n![Plots of the {solver} experiments](pictures/validation-{solver}.png)\n"
    )


def plot(checks: list[Check]) -> Figure:
    rows = -(-len(checks) // 2)
    figure = Figure((11, 3.6 * rows), layout="constrained")
    for index, check in enumerate(checks):
        draw(figure.add_subplot(rows, min(len(checks), 2), index + 1), check)
    return figure


def draw(axes: Axes, check: Check) -> None:
    axes.set_prop_cycle(color=COLOURS)
    for curve in check.curves:
        axes.plot(
            curve.x, curve.y, "o" if curve.points else "-", label=curve.label, markersize=4 if len(curve.x) < 100 else 1
        )
    low, high = axes.get_ylim()
    if high - low < 1e-4 * high:  # or the axis would blow rounding up into a gulf
        axes.set_ylim(0, 1.2 * high)
    axes.set(xlabel=check.x_label, ylabel=check.y_label)
    axes.set_title(check.title, loc="left", fontsize=11, wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    axes.legend(frameon=False)


if __name__ == "__main__":
    main()
