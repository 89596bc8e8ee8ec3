"""Errors that name the line of a scene file."""

from particles.errors import SceneError
from particles.formats.toml.outline import lines_of
from particles.scene.problems import MOST_SHOWN, Problem


def located_error(problems: list[Problem], origin: str, text: str) -> SceneError:
    """One error with a line for each problem, each starting FILE:LINE."""
    lines = lines_of(text)

    def line_of(problem: Problem) -> int:
        prefixes = (problem.steps[:length] for length in range(len(problem.steps), 0, -1))
        return next((lines[prefix] for prefix in prefixes if prefix in lines), 1)

    shown = [f"{origin}:{line_of(problem)}: {problem}" for problem in sorted(problems, key=line_of)[:MOST_SHOWN]]
    return SceneError("\n".join(shown + ["… and more."] * (len(problems) > MOST_SHOWN)))
