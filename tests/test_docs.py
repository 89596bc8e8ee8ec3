import json
import os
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
    sizes = {path.name: path.stat().st_size for path in (ROOT / "docs/pictures").iterdir()}
    assert sizes.pop("showreel.webp") < 3e6
    assert sum(sizes.values()) < 5e6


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


def followed(page, folder):
    """Runs a tutorial's blocks in order, and returns what they print and what the page says that they print."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S)
    code, shown = ("".join(block for kind, block in blocks if kind == wanted) for wanted in ("python", ""))
    command, variables = [sys.executable, "-c", code], os.environ | {"MPLBACKEND": "agg"}
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout, shown


@pytest.mark.slow
def test_the_kepler_tutorial_prints_its_figures(tmp_path):
    printed, shown = (
        [float(n) for n in re.findall(r" (\d+\.\d+|\d+)[ ,\n]", t)] for t in followed("kepler.md", tmp_path)
    )
    assert len(shown) > 15
    assert printed == pytest.approx(shown, abs=0.015)


@pytest.mark.slow
def test_the_3d_pages_example_writes_its_files(tmp_path):
    followed("3d.md", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["camera.glb", "comet.usdc"]


@pytest.mark.slow
def test_the_sharing_tutorial_finds_no_stale_frame(tmp_path):
    printed, _ = followed("zero-copy.md", tmp_path)
    assert set(re.findall(r"(\d+) stale", printed)) == {"0"}
    assert "sharing 64 MB costs" in printed


@pytest.mark.slow
def test_the_notebook_runs_and_its_moon_throws_its_neighbours_aside():
    cells, names = json.loads((ROOT / "examples/orbits.ipynb").read_text("utf-8"))["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    moved, near = names["moved"], names["near"]
    assert moved[near].mean() > 2 * moved[~near].mean()
