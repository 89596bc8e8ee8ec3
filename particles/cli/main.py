"""The entry point: picks the command, and turns errors into messages and exit statuses."""

import difflib
import glob
import importlib
import io
import logging
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import typer

from particles import __version__
from particles.errors import InputError, ParticlesError, SimulationWarning
from particles.text import without_controls

# Each is a module of this package with a function of the same name. They import what is heavy when they run.
COMMANDS = ("run", "scenes", "check", "doctor", "report", "bench", "render", "export")

_HELP = "A GPU particle studio. With no command, runs a scene. --debug shows tracebacks; --version, the version."


def main() -> None:
    arguments = [word for word in sys.argv[1:] if word != "--debug"]
    debug = "--debug" in sys.argv[1:]
    if sys.platform == "win32":
        arguments = expand_wildcards(arguments)
    if arguments == ["--version"]:
        print(f"particles {__version__}")
        return
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file its ANSI code page, which lacks most of the letters that a name may have.
            encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
            stream.reconfigure(
                encoding=encoding, errors="replace"
            )  # a character that can't be shown is no reason to stop
    logging.basicConfig(format="particles: %(message)s")
    _print_simulation_warnings()
    try:
        if not arguments or arguments[0] not in (*COMMANDS, "--help", "-h"):
            _refuse_misspelt_command(arguments[:1])
            arguments.insert(0, "run")
        build_app(arguments[0])(arguments, prog_name="particles")
    except Exception as error:
        if debug:
            raise
        expected = isinstance(error, ParticlesError)
        text = str(error) if expected else f"{type(error).__name__}: {error}\nRun with --debug to see where."
        print("particles:", "\n".join(map(without_controls, text.split("\n"))), file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, ParticlesError) else 1)


def expand_wildcards(words: list[str]) -> list[str]:
    """Do for Windows what other systems' shells do with * and ?. A pattern that matches no file stays as it is."""
    expanded = []
    for word in words:
        pattern = word.replace("[", "[[]")  # brackets are ordinary letters in Windows' names
        matches = sorted(glob.glob(pattern)) if "*" in word or "?" in word else []  # noqa: PTH207 (it may be absolute)
        expanded += matches or [word]
    return expanded


def _print_simulation_warnings() -> None:
    """Each becomes one line on standard error, without Python's file and line."""
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **keywords: Any) -> None:
        if issubclass(category, SimulationWarning):
            logging.getLogger("particles").warning(without_controls(str(message)))
        else:
            show_as_usual(message, category, *place, **keywords)

    warnings.showwarning = show
    warnings.simplefilter("default", SimulationWarning)


def _refuse_misspelt_command(words: list[str]) -> None:
    for word in words:
        nearest = difflib.get_close_matches(word, COMMANDS, n=1, cutoff=0.75)
        if nearest and word.isalpha() and not Path(word).exists():
            raise InputError(f"There is no command or scene '{word}'. Did you mean '{nearest[0]}'?")


def build_app(wanted: str | None = None) -> typer.Typer:
    """The command line, with the `wanted` command alone if it is one, so that the others cost no start-up time."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help=_HELP)(lambda: None)
    for name in (wanted,) if wanted in COMMANDS else COMMANDS:
        app.command(name)(getattr(importlib.import_module(f"particles.cli.{name}"), name))
    return app
