"""Errors that name the line of a scene file."""

from particles.errors import SceneError
from particles.formats.toml.sections import Section, Steps, split_sections
from particles.scene.problems import MOST_SHOWN, Problem

_LONGEST_SEARCHED = 200_000  # characters in one table. tomlkit takes seconds over a megabyte, so its header must do


def located_error(problems: list[Problem], origin: str, text: str) -> SceneError:
    """Return one error with a line for each problem, each starting FILE:LINE."""
    lines = _first_lines(split_sections(text), {problem.steps[:2] for problem in problems})

    def line_of(problem: Problem) -> int:
        prefixes = (problem.steps[:length] for length in range(len(problem.steps), 0, -1))
        return next((lines[prefix] for prefix in prefixes if prefix in lines), 1)

    shown = [f"{origin}:{line_of(problem)}: {problem}" for problem in sorted(problems, key=line_of)[:MOST_SHOWN]]
    return SceneError("\n".join(shown + ["… and more."] * (len(problems) > MOST_SHOWN)))


def _first_lines(sections: list[Section], wanted: set[Steps]) -> dict[Steps, int]:
    """Return the line on which each table is first named, and each key of the tables that lead to `wanted`."""
    searched = {steps[:length] for steps in wanted for length in range(3)}
    lines: dict[Steps, int] = {}
    for section in sections:
        places = [(section.steps, section.line)]
        if section.steps[:2] in searched and len(section.source) <= _LONGEST_SEARCHED:
            places += [(section.steps + entry.steps, entry.line) for entry in section.entries()]
        for steps, line in places:
            for length in range(1, len(steps) + 1):
                lines.setdefault(steps[:length], line)
    return lines
