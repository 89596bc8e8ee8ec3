import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from particles.formats.scene_file import scene_from_text
from particles.solvers.counts import count_of

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, opening):
    """The whole examples in a language: those that start in this way."""
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
        if text.startswith(opening)
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_pictures_are_small():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert sum(path.stat().st_size for path in (ROOT / "docs/pictures").iterdir()) < 5e6


def test_every_flag_of_run_is_on_its_page(cli):
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert [flag for flag in re.findall(r"^  (--[\w-]+)", cli("run", "--help").stdout, re.M) if flag not in page] == []


@pytest.mark.parametrize("text", blocks("toml", "format = "))
def test_scenes_are_valid_and_have_particles(text):
    assert count_of(scene_from_text(text, trust=True)) > 0


@pytest.mark.parametrize("text", blocks("toml", "format = "))
@pytest.mark.slow
def test_scenes_run(start, text):
    engine = start(scene_from_text(text, trust=True))
    engine.step(40)
    assert engine.alive(wait=True) > 0


@pytest.mark.parametrize("text", blocks("python", "import particles\n"))
def test_python_runs(text, tmp_path):
    result = subprocess.run([sys.executable, "-c", text], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_the_notebook_runs_and_its_moon_throws_its_neighbours_aside():
    cells, names = json.loads((ROOT / "examples/orbits.ipynb").read_text("utf-8"))["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    moved, near = names["moved"], names["near"]
    assert moved[near].mean() > 2 * moved[~near].mean()
