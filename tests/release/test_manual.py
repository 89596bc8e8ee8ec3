"""What the last release's manual shows still runs."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from particles.bench.catalogue import all_cases
from particles.cli.main import COMMANDS, build_app

HERE = Path(__file__).parent
SMALL = "--count 300 --size 32x32"
# Added to each line, to make it quick. The last of two flags wins.
QUICKLY = {
    "run": f"{SMALL} --headless --seconds 0.2",
    "render": f"{SMALL} --start 0",
    "export": "--count 300 --steps 4",
    "report": "--skip 0",
    "bench": f"{SMALL} --headless --frames 10 --repeats 1",
}
ONE_AFTER_ANOTHER = """
import json, sys
from particles.cli.main import main
for sys.argv[1:] in json.loads(sys.argv[1]):
    try:
        main()
    except SystemExit as end:
        if end.code:
            sys.exit(f"{sys.argv[1:]} ended with status {end.code}")
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (HERE / "manual.md").read_text("utf-8"), re.M | re.S)


def command_lines():
    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line.partition(" # ")[0])[1:] for line in lines]


def quickly(words):
    """The line with less to do, or None for a benchmark that measures for minutes whatever its flags."""
    command = words[0] if words[0] in COMMANDS else "run"
    if command == "bench" and ("--sweep" not in words or "--hold" in words):
        return words if "--list" in words else None
    added = QUICKLY.get(command, "")
    if command == "render":
        added += " --frames 4" if "--frames" in words else " --seconds 0.1" + " --range 0-1" * ("--range" in words)
    if words[0].endswith(".snapshot"):
        added = added.replace("--count 300", "")
    return words + added.split()


def test_its_command_lines_run(tmp_path):
    shutil.copy(HERE / "my-fireworks.toml", tmp_path)
    lines = list(filter(None, map(quickly, command_lines())))
    command = [sys.executable, "-c", ONE_AFTER_ANOTHER, json.dumps(lines)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    made = "run.html comet.mp4 fire.sheet.png water-0002.ply merger.snapshot frames/n-0001.png report.html sweep.html"
    assert [name for name in made.split() if not (tmp_path / name).exists()] == []


@pytest.mark.parametrize("words", [words for words in command_lines() if not quickly(words)], ids=" ".join)
def test_its_long_benchmarks_are_still_understood(words):
    command = typer.main.get_command(build_app("bench")).commands["bench"]
    assert set(command.make_context("bench", words[1:]).params["cases"] or ()) <= set(all_cases())


@pytest.mark.parametrize("line", blocks("flags")[0].splitlines(), ids=lambda line: line.split()[0])
def test_its_flags_are_still_there(line):
    name, *flags = line.split()
    command = typer.main.get_command(build_app(name)).commands[name]
    assert set(flags) <= {flag for parameter in command.params for flag in parameter.opts}


def test_its_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for text in blocks("python"):
        exec(text, names)
    assert re.search(r"\d{4} particles at 2\.0 s, the highest at \d", capsys.readouterr().out)
    assert (tmp_path / "fountain.snapshot").exists()
