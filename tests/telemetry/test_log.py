import json
import subprocess
import sys
import time
from contextlib import closing

import pytest

from particles.errors import InputError, MachineError
from particles.telemetry.log import FrameLog
from particles.telemetry.reader import read_log
from particles.telemetry.record import FrameRecord
from particles.telemetry.trace import TraceWriter
from tests.telemetry.helper import SAMPLE, records, write_log


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_layout_is_mangohuds_and_elapsed_starts_with_the_recording(tmp_path):
    unmeasured = FrameRecord(1, 20.0, 5_030_000_000)
    lines = write_log(tmp_path / "a.csv", [*records([10]), unmeasured], vsync=True).read_bytes().decode().split("\n")
    sample = SAMPLE.read_text().split("\n")
    assert (lines[0], lines[2]) == (sample[0], f"{sample[2]},scale")  # later columns come at the end
    assert lines[1].count(",") == 6
    assert lines[3:] == [
        "100,10,10000000,0,1,1000,1,6,0.5,2,copy,finish,splat,,nebula,,1",
        "50,20,30000000,1,0,,,,,,,,,,,,1",
        "",
    ]
    setup = json.loads((tmp_path / "a.json").read_text())
    assert (setup["format"], setup["scene"], setup["vsync"]) == (1, "nebula", True)


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", " \t=a", '"=a"', "a,=b", "a;=b", "a\r\n=b", "a\u2028b\0"])
def test_a_name_stays_one_cell_and_no_formula(tmp_path, name):
    text = write_log(tmp_path / "a.csv", records([10], scene=name, event=name), gpu=name).read_text()
    rows = [line.split(",") for line in text.splitlines()]
    assert [len(row) for row in rows] == [7, 7, 17, 17]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
    assert not set(text) & set('";\t\0')


def test_rows_reach_the_disk_when_frames_stop_coming(tmp_path):
    with FrameLog(tmp_path / "a.csv", "", "", {}) as log:
        for record in records([10, 20]):
            log.write(record)
        wait_for(lambda: log.path.read_text().count("\n") == 5)
        assert read_log(log.path)[0].frametime_ms.tolist() == [10, 20]
    assert log.frames == 2
    with pytest.raises(MachineError, match="has ended"):
        log.write(record)


@pytest.mark.parametrize(
    ("name", "cause"), [("long" * 70 + "/a.csv", "can't be written"), (".", "folder"), ("a.json", r"\.csv")]
)
def test_a_bad_path_fails_at_once(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        FrameLog(tmp_path / name, "", "", {})
    assert not list(tmp_path.iterdir())


def test_the_setup_replaces_only_an_earlier_setup(tmp_path):
    write_log(tmp_path / "a.csv", records([10]))
    write_log(tmp_path / "a.csv", records([20]))
    with pytest.raises(InputError, match="set-up"):
        TraceWriter(tmp_path / "a.json")
    (tmp_path / "a.json").write_text('{"mine": 1}')
    with pytest.raises(InputError, match="holds something else"):
        FrameLog(tmp_path / "a.csv", "", "", {})
    assert (tmp_path / "a.json").read_text() == '{"mine": 1}'
    assert read_log(tmp_path / "a.csv")[0].frametime_ms.tolist() == [20]


def test_two_logs_never_share_a_setup(tmp_path):
    write_log(tmp_path / "a.txt", records([10]), vsync=True)
    with pytest.raises(InputError, match=r"belongs to a\.txt"):
        FrameLog(tmp_path / "a.csv", "", "", {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "a.txt"]
    assert read_log(tmp_path / "a.txt")[0].setup["vsync"] == "true"
    (tmp_path / "a.txt").unlink()
    assert "vsync" not in read_log(write_log(tmp_path / "a.csv", records([10])))[0].setup


def test_a_second_run_cannot_write_into_a_log_in_use(tmp_path):
    with FrameLog(tmp_path / "a.csv", "", "", {"scene": "first", "run": 1}) as log:
        log.write(*records([10]))
        wait_for(lambda: log.path.read_text().count("\n") == 4)
        for second in (lambda: FrameLog(log.path, "", "", {"run": 2})), (lambda: TraceWriter(log.path)):
            with pytest.raises(InputError, match="another run is writing it"):
                second()
        (run,) = read_log(log.path)
    assert (run.frametime_ms.tolist(), run.setup["run"]) == ([10], "1")
    assert read_log(write_log(log.path, records([5])))[0].frametime_ms.tolist() == [5]


FILLS_THE_DISK = """
import resource, sys, time
from particles.errors import MachineError
from particles.telemetry import journal, log, record
journal.FLUSH_SECONDS = 0.001
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    with log.FrameLog(sys.argv[1], "", "", {}) as frames:
        for frame in range(5000):
            frames.write(record.FrameRecord(frame, 10.0, frame * 10**7))
            time.sleep(0.0001)
except MachineError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_an_error_and_leaves_whole_rows(tmp_path):
    path = tmp_path / "a.csv"
    child = subprocess.run([sys.executable, "-c", FILLS_THE_DISK, path], capture_output=True, text=True, check=True)
    assert "can't be written any further" in child.stdout
    assert path.read_text().endswith("\n")
    assert read_log(path)[0].notes == []


def test_the_trace_has_a_track_for_each_kernel_and_pass_on_one_clock(tmp_path):
    path = tmp_path / "trace.json"
    with closing(TraceWriter(path)) as trace:
        for record in records([10, 10], event='scene: "a"'):
            start = 10**15 + record.frame * 10**7
            record.spans = [
                ("host", "cpu", "input", start, start + 1000),
                ("host", "cpu", "submit", start + 1000, start + 2000),
                ("opencl", "sim", "update", start + 1500, start + 4500),
                ("opencl", "draw", "splat", start + 4500, start + 5000),
                ("opengl", "draw", "bloom", start + 5000, start + 6000),
            ]
            trace.write(record)
        wait_for(lambda: path.read_text().count('"ph": "i"') == 2 and path.read_text().endswith("]}\n"))
        unclosed = json.loads(path.read_text())
    assert json.loads(path.read_text()) == unclosed
    events = unclosed["traceEvents"]
    tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    slices = [e for e in events if e["ph"] == "X"]
    assert [tracks[e["pid"], e["tid"]] for e in slices[:5]] == ["frame loop", "frame loop", "update", "splat", "bloom"]
    assert (slices[7]["ts"] - slices[0]["ts"], slices[7]["dur"], slices[7]["args"]) == (10_001.5, 3, {"frame": 1})
    assert [e["name"] for e in events if e["ph"] == "i"] == ['scene: "a"'] * 2
