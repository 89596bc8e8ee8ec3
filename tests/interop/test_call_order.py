"""The calls of one frame, and proof that the stand-in notices when they are wrong."""

from pathlib import Path

import moderngl
import pyopencl as cl
import pytest

from particles import interop
from particles.interop import link as link_module
from particles.interop.gl import RawGL
from particles.interop.stamps import count_stale_frames
from particles.interop.window_system import CGL_SHARE_GROUP, WindowSystem
from tests.interop.contents import get, noise
from tests.systems import only_on_linux

FRAMES = {
    ("gl-sharing", "fence"): "glFenceSync glFlush clCreateEventFromGLsyncKHR clEnqueueAcquireGLObjects "
    "kernels clEnqueueReleaseGLObjects clFlush",
    ("gl-sharing", "finish"): "glFinish clEnqueueAcquireGLObjects kernels clEnqueueReleaseGLObjects clFinish",
    ("external-memory", "fence"): "glSignalSemaphoreEXT glFlush clEnqueueWaitSemaphoresKHR "
    "clEnqueueAcquireExternalMemObjectsKHR kernels clEnqueueReleaseExternalMemObjectsKHR "
    "clEnqueueSignalSemaphoresKHR clFlush glWaitSemaphoreEXT",
    ("external-memory", "finish"): "glFinish clEnqueueAcquireExternalMemObjectsKHR "
    "kernels clEnqueueReleaseExternalMemObjectsKHR clFinish",
}


@pytest.mark.parametrize(("mode", "expected"), FRAMES.items())
def test_a_frame_makes_exactly_these_calls(gl, driver, mode, expected):
    with interop.connect(gl, *mode) as link:
        objects = link.share_buffer(gl.buffer(reserve=8)), link.share_texture(gl.texture((2, 2), 4))
        start = len(driver.calls)
        with link.acquire(*objects):
            driver.calls.append("kernels")
        assert driver.calls[start:] == expected.split()


def test_fences_do_not_pile_up(gl, driver):
    with interop.connect(gl, "gl-sharing", "fence") as link:
        shared = link.share_buffer(gl.buffer(reserve=8))
        for _ in range(30):
            with link.acquire(shared):
                assert 1 <= len(driver.fences) <= 3


@pytest.mark.parametrize(
    ("sync", "left_out", "rule"),
    [("finish", "finish", "an acquire needs glFinish"), ("fence", "flush", "a fence must be flushed")],
)
def test_the_stand_in_catches_a_call_left_out(gl, driver, monkeypatch, sync, left_out, rule):
    monkeypatch.setattr(RawGL, left_out, lambda raw: None)
    with interop.connect(gl, "gl-sharing", sync) as link:
        stale = count_stale_frames(gl, link, 5)
    assert driver.violations.pop().startswith(rule)
    assert bool(stale) == (left_out == "finish")
    driver.violations.clear()


def test_a_switch_that_fails_changes_nothing(gl, driver, monkeypatch):
    with interop.connect(gl) as link:
        objects = [link.share_buffer(gl.buffer(noise(16))) for _ in range(2)]
        room = [link_module.ExternalMemory.attach]

        def attach(transport, resource):
            if not room:
                raise interop.MachineError("out of device memory")
            return room.pop()(transport, resource)

        monkeypatch.setattr(link_module.ExternalMemory, "attach", attach)
        with pytest.raises(interop.MachineError, match="16 bytes couldn't be shared: out of device memory"):
            link.switch("external-memory")
        assert (link.interop, link.sync) == ("gl-sharing", "fence")
        with link.acquire(*objects):
            assert [get(link, shared) for shared in objects] == [noise(16)] * 2


def test_a_mode_that_passed_the_probe_but_fails_here_is_passed_over(gl, driver, cache, caplog):
    driver.name = "exhausted"
    with interop.connect(gl) as link:
        assert link.modes[0] == (link.interop, link.sync) == ("external-memory", "fence")
    assert "OUT_OF_HOST_MEMORY" in caplog.text


def test_external_memory_leaves_no_moderngl_object_unreleased(gl, driver):
    with interop.connect(gl, "external-memory") as link:
        staging = link.share_buffer(gl.buffer(reserve=8))._handle.staging
    assert isinstance(staging.mglo, moderngl.InvalidObject)
    assert gl.error == "GL_NO_ERROR"


@only_on_linux
@pytest.mark.parametrize("step", ["checked", "create_memory"])
def test_an_import_that_fails_leaves_no_descriptor_open(gl, driver, monkeypatch, step):
    def refuse(*_):
        raise interop.MachineError("refused")

    with interop.connect(gl, "external-memory") as link, monkeypatch.context() as patch:
        patch.setattr(link._transport.raw_gl if step == "checked" else link._transport.raw_cl, step, refuse)
        before = sorted(Path("/proc/self/fd").iterdir())
        with pytest.raises(interop.MachineError, match="refused"):
            link.share_buffer(gl.buffer(reserve=8))
        assert sorted(Path("/proc/self/fd").iterdir()) == before


def test_closing_goes_on_past_an_object_that_cannot_be_released(gl, driver):
    link = interop.connect(gl)
    objects = [link.share_buffer(gl.buffer(reserve=8)) for _ in range(3)]
    for handle in (shared._handle for shared in objects):
        handle.release = lambda release=handle.release: (release(), 1 / 0)
    del handle
    with pytest.raises(ZeroDivisionError):
        link.close()
    assert [shared._ended for shared in objects] == ["its link was closed"] * 3


def test_apples_share_group_is_given_no_devices(gl, driver, monkeypatch):
    monkeypatch.setattr(WindowSystem, "sharing_properties", lambda _: [CGL_SHARE_GROUP, 1234])
    with interop.connect(gl) as link:
        assert link.interop == "gl-sharing"
        assert count_stale_frames(gl, link, 3) == 0


def test_a_device_without_images_shares_textures_as_buffers(gl, driver, monkeypatch):
    monkeypatch.setattr(cl.Device, "image_support", 0)
    with interop.connect(gl) as link:
        with pytest.raises(interop.MachineError, match=r"has no images\. Share the texture with as_buffer=True"):
            link.share_texture(gl.texture((4, 4), 4))
        assert count_stale_frames(gl, link, 3) == 0
