"""The probe, with a real child process, against each faulty driver."""

import json
import os

import pytest

from particles import interop
from particles.interop import probe, vulkan
from particles.interop.gl import RawGL
from particles.interop.modes import MODES, Verdict
from tests.interop.standin import StandIn
from tests.systems import only_on_linux

pytestmark = pytest.mark.usefixtures("cache")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "mode", "reason"),
    [
        ("nvidia-glx", ("gl-sharing", "fence"), None),
        pytest.param(
            "nvidia-egl",
            ("external-memory", "fence"),
            "clCreateContext failed with INVALID_OPERATION (-59)",
            marks=only_on_linux,
        ),
        ("amd-rocm", ("gl-sharing", "finish"), "no cl_khr_gl_event"),
        ("intel", ("gl-sharing", "finish"), "clCreateEventFromGLsyncKHR reported success and returned nothing"),
        ("crashing-fence", ("gl-sharing", "finish"), "crashed in the trial ("),
        ("unordered", ("gl-sharing", "finish"), "12 of 12 stamped frames arrived stale"),
        ("refusing", ("copy", "finish"), "clCreateFromGLBuffer failed with INVALID_GL_OBJECT"),
        ("pocl", ("copy", "finish"), "exited with status 2 (clCreateFromGLBuffer is unimplemented)"),
    ],
)
def test_auto_takes_the_best_that_works_and_says_why_once(gl, monkeypatch, caplog, name, mode, reason):
    driver = StandIn(name, monkeypatch)
    for _ in range(2):
        with interop.connect(gl) as link:
            assert (link.interop, link.sync) == mode
        monkeypatch.setattr(probe, "_run_child", lambda request: pytest.fail("the verdict wasn't remembered"))
    assert [reason in message for message in caplog.messages] == ([True] if reason else [])
    assert driver.violations == []


def test_a_hanging_driver_is_given_up_on(gl, monkeypatch):
    StandIn("hanging", monkeypatch)
    monkeypatch.setattr(probe, "_TIME_LIMIT_S", 1.0)
    with interop.connect(gl) as link:
        assert link._verdicts["gl-sharing", "finish"] == Verdict("the trial didn't end within 1 s", transient=True)


def test_a_lack_of_memory_does_not_stick(gl, monkeypatch):
    with monkeypatch.context() as patch:
        StandIn("exhausted", patch)
        with interop.connect(gl) as link:
            assert link.interop == "copy"
    StandIn("amd-rocm", monkeypatch)
    with interop.connect(gl) as link:
        assert link.interop == "gl-sharing"


@pytest.fixture
def trials(gl, monkeypatch):
    """Counts trials, which all end in the verdict `trials.verdict`, without starting a child."""

    class Trials(list):
        verdict = Verdict("it broke")

    counted = Trials()
    StandIn("intel", monkeypatch)
    monkeypatch.setattr(probe, "_run_child", lambda request: counted.append(request) or ("noise", counted.verdict))
    return counted


def test_a_failure_is_tried_again_when_forced_or_a_day_old(gl, trials, cache):
    interop.connect(gl).close()
    interop.connect(gl).close()
    assert len(trials) == 1
    with pytest.raises(interop.MachineError, match=r"can't do interop gl-sharing:\n  gl-sharing: it broke\n.*doctor"):
        interop.connect(gl, "gl-sharing")
    assert len(trials) == 2
    os.utime(next(cache.rglob("*.json")), (0, 0))
    interop.connect(gl).close()
    assert len(trials) == 3


def test_forcing_copy_does_not_wait_for_a_hanging_driver_again(gl, trials):
    trials.verdict = Verdict("it hung", transient=True)
    interop.connect(gl).close()
    interop.connect(gl, "copy").close()
    assert len(trials) == 1


def test_a_new_driver_is_tried_afresh(gl, trials):
    interop.connect(gl).close()
    gl.info["GL_VERSION"] += " updated"
    interop.connect(gl).close()
    assert len(trials) == 2


@pytest.mark.parametrize("damage", ["", "{", "[]", "{}", '{"fence": 1, "finish": 1}', json.dumps({"fence": {"a": 1}})])
def test_a_damaged_record_is_replaced(gl, trials, cache, damage):
    interop.connect(gl).close()
    next(cache.rglob("*.json")).write_text(damage)
    interop.connect(gl).close()
    interop.connect(gl).close()
    assert len(trials) == 2


def test_an_unwritable_cache_only_costs_time(gl, trials, cache):
    cache.write_text("a file where the folder should be")
    interop.connect(gl).close()
    interop.connect(gl).close()
    assert len(trials) == 2


@only_on_linux
def test_without_a_vulkan_loader_external_memory_is_unavailable(gl, monkeypatch):
    StandIn("complete", monkeypatch)
    monkeypatch.setattr(vulkan, "loader", lambda: None)
    monkeypatch.setattr(probe, "_run_child", lambda request: ("", Verdict()))
    with pytest.raises(interop.MachineError, match=r"libvulkan\.so\.1, isn't installed"):
        interop.connect(gl, "external-memory")


def test_a_child_on_another_renderer_proves_nothing(gl, monkeypatch):
    device = StandIn("nvidia-glx", monkeypatch) and probe.list_devices()[0]
    gl.info["GL_RENDERER"] = "another GPU"
    verdict = probe.probe(RawGL(gl), device, probe.Retry.FAILURES)[MODES[0]]
    assert verdict.transient
    assert verdict.failure.endswith("not on another GPU")


def test_a_drivers_own_words_around_the_verdicts_are_passed_over(monkeypatch):
    output = 'shader verdict: fine\nhello verdict: {"failure": null}warning!\nverdict: 3\nverdict: {"failure": "no"}\n'
    monkeypatch.setattr(probe, "_run_child", lambda request: (output, Verdict("it ended")))
    found = probe._try_in_child("gl-sharing", {})
    assert found == {("gl-sharing", "finish"): Verdict(), ("gl-sharing", "fence"): Verdict("no")}


def test_vulkan_structures_of_one_layout_share_their_class():
    first, second = (vulkan._info("allocation", vulkan._info("export memory")) for _ in range(2))
    assert type(first) is type(second)


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        (0xC0000005, Verdict("the driver crashed in the trial (0xC0000005)")),
        (0xC000013A, Verdict("the trial was stopped by Ctrl-C", transient=True)),
    ],
)
def test_windows_exit_statuses_are_understood(status, verdict):
    assert probe._ending(status, "") == verdict
