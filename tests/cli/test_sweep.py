import json

import pytest


@pytest.mark.slow
def test_a_sweep_takes_a_snapshot_for_its_scene(cli, tmp_path):
    assert cli("export", "fountain", "--count", 500, "-o", "a.snapshot", cwd=tmp_path).returncode == 0
    flags = "--headless", "--json", "--frames", 10, "--repeats", 1, "--size", "48x27"
    result = cli("bench", "--sweep", "a.snapshot", *flags, cwd=tmp_path)
    (run,) = json.loads(result.stdout)["runs"]
    assert (run["name"].split()[0], run["frames"]) == ("500", 10)
    assert "the snapshot's scene and not its particles" in result.stderr
