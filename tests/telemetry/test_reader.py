import json
import random
import re

import pytest

from particles.errors import InputError
from particles.tables.numbers import NumberReader
from particles.telemetry import columns, reader
from particles.telemetry.plots import plot_data
from particles.telemetry.reader import read_log
from particles.telemetry.report import build_report
from tests.telemetry.helper import SAMPLE, SAMPLE_TIMES, records, write_log

CLEAN = SAMPLE.read_text()
SEMICOLONS = re.sub(r"(?<=\d)\.(?=\d+[;\n])", ",", CLEAN.replace(",", ";"))
MANGOHUD = "fps,frametime,cpu_load,elapsed\n" + "".join(f"250,4,20,{n * 100_000_000}\n" for n in range(1, 21))
PRESENTMON = "\ufeffApplication,ProcessID,SwapChainAddress,{},MsGPUBusy\n" + (
    "game.exe,1,0xA,NA,NA\ndwm.exe,2,0xB,16.5,1\ngame.exe,1,0xA,8,NA\ngame.exe,1,0xC,5,2\ngame.exe,1,0xA,12,3\n"
)


def quoted(text, separator):
    return "".join(",".join(f'"{cell}"' for cell in line.split(separator)) + "\n" for line in text.splitlines())


@pytest.fixture(params=[2**16, 40], ids=["one block", "a block a line"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr("particles.tables.reader._BLOCK_SIZE", request.param)

    def read_content(content, skip=0.0):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_log(path, skip)

    return read_content


def test_format_1_still_reads():
    (run,) = read_log(SAMPLE)
    assert run.frametime_ms.tolist() == SAMPLE_TIMES
    assert run.seconds == pytest.approx([0.0125, 0.01875, 0.05, 0.0625])
    assert list(run.stages) == ["cpu", "sim", "draw", "wait"]
    assert [(e.frame, e.text) for e in run.events] == [(1, "force.0.strength = 2.5"), (3, "transport: copy/finish")]
    assert (run.setup["driver"], run.setup["size"], run.setup["versions.particles"]) == (
        "1.2.3",
        "[1920, 1080]",
        "0.1.0",
    )
    assert (run.source, run.sampled, run.notes) == ("particles", False, [])


SAVED_AGAIN = {
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": quoted(SEMICOLONS, ";"),
    "quoted": quoted(CLEAN, ","),
    "tabs in UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Windows code page": ("Café\n" + CLEAN).encode("cp1252"),
    "padded rows": CLEAN.replace("\n", ",,,\n"),
    "trimmed rows": CLEAN.replace(",\n", "\n"),
    "padded cells": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("\n", "\n\n" + "," * 15 + "\n \n"),
    "titles": "sep=;\nFrame time;;;\n\n" + SEMICOLONS,
    "a row of units": CLEAN.replace("event\n", "event\n,ms,ns,,,,[ms],(ms)\n"),
    "comments and a fence": "```\n" + CLEAN.replace(",\n", ",\n# a note\n") + "```\n",
    "upper case": CLEAN.upper(),
    "no last newline": CLEAN.rstrip(),
    "grouped digits": SEMICOLONS.replace(";250000;", ";250.000;").replace("18750000", "18.750.000"),
    "scientific": SEMICOLONS.replace("18750000", "1,875E+07"),
    "a note of two lines": CLEAN.replace("nebula,\n", 'nebula,"two\nlines"\n', 1),
    "zeros after a power cut": CLEAN + "\0" * 5000,
}


@pytest.mark.parametrize("name", SAVED_AGAIN)
def test_a_log_that_was_saved_again_gives_the_same_figures(read, name):
    (run,) = read(SAVED_AGAIN[name])
    assert run.frametime_ms.tolist() == SAMPLE_TIMES
    assert run.stages["sim"].tolist() == [8.25, 2.25, 27.25, 8.25]
    assert run.seconds[1] == pytest.approx(0.01875)
    assert (set(run.particles), run.setup["gpu"].lower(), run.notes) == ({250000}, "example gpu", [])


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [("1,234.5", ".", 1234.5), ("1.234,5", ",", 1234.5), ("1\xa0234", ",", 1234), (".5", ".", 0.5)],
)
def test_numbers_in_other_spellings(cell, mark, value):
    numbers = NumberReader(";")
    numbers.learn_mark([[f"0{mark}5"]])
    assert numbers.read([cell, "2"]).tolist() == [value, 2]


@pytest.mark.parametrize(
    ("content", "frames"),
    [(CLEAN + "80,1", 4), (CLEAN + "80,12.5,7\n\n", 4), (MANGOHUD[:-4], 19), (MANGOHUD[:-11], 19)],
)
def test_a_cut_off_last_line_is_skipped_with_a_note(read, content, frames):
    (run,) = read(content)
    assert len(run.frame) == frames
    assert "cut off" in run.notes[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "isn't a frame log"),
        (b"PK\3\4\0\0\10", "isn't text"),
        ("x" * 140_000, "characters long"),
        ("00, 01-01-2025 12:00:00, Hardware monitoring log v1.6\n02, x,Frametime\n80, x,16.6\n", "MSI Afterburner"),
        ("Frame, Time (ms)\n1, 0.000\n", "Fraps"),
        ('{"Hash": "a", "Runs": []}', "CapFrameX"),
        ("fps,frametime\n", "no whole frame"),
        ("frametime\n0\n", "empty or 0"),
        ("frametime,FrameTime\n1,2\n", "two columns"),
        (CLEAN.replace("6.25", "06.Feb"), "line 5: frametime is '06.Feb'"),
        (CLEAN.replace("6.25", "-6.25"), "line 5: frametime is -6.25"),
        (CLEAN.replace("6.25", "inf"), "line 5: frametime is inf"),
        (CLEAN.replace("6.25", ""), "line 5: has no frametime"),
        (CLEAN.replace("6.25", "6,25"), "line 5: has 17 cells"),
        (CLEAN.replace("31.25", '"31,250"'), "line 6: frametime is '31,250'"),
        (CLEAN.replace("force", '"force'), "line 5: a quote"),
        (CLEAN + ",15.6" + "," * 14 + "\n", "line 8: has no elapsed"),
        (PRESENTMON.format("FrameTime") + "Total,,,41.5,6\n", "line 7: has no processid"),
        ("fps;frametime\n60;166.667\n60;166.667\n", "thousands separators"),
        ("Application,FrameTime\n" + "".join(f"a{n},1\n" for n in range(201)), "over 200 swap chains"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_input_names_its_cause(read, content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(content)


def test_the_limits_refuse(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(reader.SIZE_LIMIT + 1)
    with pytest.raises(InputError, match="the limit is 1,024 MiB"):
        read_log(tmp_path / "huge.csv")
    monkeypatch.setattr(columns, "ROW_LIMIT", 3)
    with pytest.raises(InputError, match="over 3 rows"):
        read_log(SAMPLE)


def test_mangohud_0_6_wrote_microseconds(read):
    (run,) = read("fps,frametime,elapsed\n50,20000,20000000\n40,25000,45000000\n62.5,16000,61000000\n")
    assert (run.frametime_ms.tolist(), run.sampled, run.notes) == ([20, 25, 16], False, [])


def test_a_sampled_log_takes_its_time_from_elapsed_and_says_so(read):
    (run,) = read(MANGOHUD)
    assert (run.source, run.sampled, run.seconds[-1]) == ("MangoHud", True, pytest.approx(1.904))
    assert "every 100 ms" in run.notes[0]


@pytest.mark.parametrize("column", ["msBetweenPresents", "FrameTime", "MsBetweenPresents"])
def test_each_swap_chain_of_presentmon_is_a_run(read, column):
    runs = read(PRESENTMON.format(column))
    assert [(run.setup["application"], run.frametime_ms.tolist()) for run in runs] == [
        ("dwm.exe", [16.5]),
        ("game.exe", [8, 12]),
        ("game.exe", [5]),
    ]
    assert "no frame time in 1 row" in runs[0].notes[0]


def test_skip_drops_the_frames_that_ended_by_then(read):
    (run,) = read(CLEAN, skip=0.05)
    assert (run.frame.tolist(), len(run.events)) == ([3], 1)
    with pytest.raises(InputError, match="leaves no frame"):
        read(CLEAN, skip=1)


def test_a_changed_setting_is_an_event_even_if_none_was_logged(tmp_path):
    frames = records([10] * 3)
    frames[2].interop = "gl-sharing"
    (run,) = read_log(write_log(tmp_path / "a.csv", frames))
    assert [(event.frame, event.text) for event in run.events] == [(2, "interop: gl-sharing")]


@pytest.mark.parametrize("setup", ["", "[" * 100_000, "[]", '{"scene": "a", "format": 2}'], ids=len)
def test_an_unreadable_setup_costs_only_a_note(read, tmp_path, setup):
    (tmp_path / "log.json").write_text(setup)
    (run,) = read(CLEAN)
    assert run.frametime_ms.tolist() == SAMPLE_TIMES
    assert "set-up is unknown" in run.notes[0]


TRIALS = 100
PIECES = [
    b"",
    b"0",
    b"nan",
    b"inf",
    b"-",
    b"1e308",
    b"1e-320",
    b"9" * 400,
    b"NA",
    b"\xff\xfe",
    b"\x1b[2J",
    b"frametime",
]
PIECES += [bytes([byte]) for byte in b',;.\n\r"\0 \t']


def mutated(chance, content):
    parts = re.split(rb"([,;\n])", content)
    for _ in range(chance.randint(1, 5)):
        start = chance.randrange(len(parts))
        stop = start + chance.choice([0, 1, 1, 1, 1, 40])
        parts[start:stop] = [chance.choice([chance.choice(PIECES), chance.choice(parts), chance.randbytes(2)])]
    content = b"".join(parts)
    return content[: chance.randrange(len(content) + 1)] if chance.random() < 0.2 else content


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("original", [CLEAN, SEMICOLONS, MANGOHUD, PRESENTMON.format("FrameTime")], ids=len)
def test_any_mutation_gives_a_report_or_our_own_error(read, tmp_path, original):
    chance, reports = random.Random(0), 0
    for _ in range(TRIALS):
        (tmp_path / "log.json").write_bytes(mutated(chance, SAMPLE.with_suffix(".json").read_bytes()))
        try:
            runs = read(mutated(chance, original.encode()), skip=chance.choice([0, 0.01]))
        except InputError:
            continue
        json.dumps([build_report(runs, runs).as_json(), plot_data(runs)], allow_nan=False)
        reports += 1
    assert 0 < reports < TRIALS
