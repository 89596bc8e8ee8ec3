"""Every mode on the real drivers, in each kind of context that the system has."""

import subprocess
import sys
from pathlib import Path

import pyopencl as cl
import pytest

from particles import interop
from particles.interop.contexts import close_context, standalone_context
from particles.interop.gl import RawGL
from particles.interop.modes import MODES
from particles.interop.stamps import count_stale_frames
from tests.interop import test_transports as contract
from tests.systems import CONTEXT_KINDS, only_on_linux

pytestmark = pytest.mark.gpu
every_mode = pytest.mark.parametrize("mode", MODES, ids="-".join)


@pytest.fixture(scope="module", params=CONTEXT_KINDS)
def gl(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "GLX":
            patch.setenv("DISPLAY", request.getfixturevalue("display"))
        context = standalone_context(request.param)
        yield context
        close_context(context)


@pytest.fixture(scope="module")
def link(gl):
    with interop.connect(gl) as opened:
        yield opened


def switch(link, mode):
    if mode not in link.modes:
        pytest.skip(f"{' with '.join(mode)}: {link._verdicts[mode].failure}")
    link.switch(*mode)


@every_mode
def test_no_frame_in_a_thousand_is_stale(gl, link, mode):
    switch(link, mode)
    assert count_stale_frames(gl, link, 1000) == 0


@every_mode
def test_the_same_bits_cross(gl, link, mode, monkeypatch):
    switch(link, mode)
    contract.test_buffers_of_any_size_cross_both_ways(gl, link, monkeypatch)
    contract.test_every_bit_of_a_texture_crosses_both_ways(gl, link)
    contract.test_rows_have_no_padding(gl, link)
    contract.test_a_written_object_starts_with_opengls_contents_and_keeps_the_kernels(gl, link)
    contract.test_only_the_used_bytes_need_to_cross(gl, link)
    contract.test_an_exception_in_the_block_still_hands_back(gl, link)
    assert gl.error == "GL_NO_ERROR"


@only_on_linux
def test_switching_keeps_all_contents_and_leaks_no_descriptors(gl, link):
    counts = []
    for _ in range(2):
        contract.test_switching_keeps_the_queue_and_all_contents(gl, link)
        for shared in list(link._objects):
            shared.gl.release()
        counts.append(len(list(Path("/proc/self/fd").iterdir())))
    assert counts[0] == counts[1]


def test_without_synchronisation_frames_are_stale(gl, link, monkeypatch):
    switch(link, ("external-memory", "finish"))  # the other transports also synchronise inside the driver
    finish = cl.CommandQueue.finish
    monkeypatch.setattr(link._transport, "settle", lambda: finish(link.queue))
    monkeypatch.setattr(cl.CommandQueue, "finish", cl.CommandQueue.flush)
    monkeypatch.setattr(RawGL, "finish", RawGL.flush)
    stale = count_stale_frames(gl, link, 100)
    print(f"{stale} of 100 frames were stale")
    assert stale > 50


def test_a_buffer_of_three_gibibytes_crosses(gl, link):
    if link.device.max_mem_alloc_size < 6 * 2**30:
        pytest.skip("needs a larger GPU")
    # In a process of its own, because a fault on the device would take every later test with it.
    command = [sys.executable, Path(__file__).with_name("large_buffer.py"), RawGL(gl).system.kind, str(3 * 2**30)]
    child = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert child.returncode == 0, child.stderr
