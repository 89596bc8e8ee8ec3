"""What every mode must do alike, on the stand-in. test_real_gpu.py repeats it on real drivers."""

from string import Template

import pyopencl as cl
import pytest

from particles import interop
from particles.interop import device_copy, host_copy
from particles.interop.modes import MODES
from particles.interop.stamps import count_stale_frames
from tests.interop.contents import get, noise, put


@pytest.fixture(params=MODES, ids="-".join)
def link(request, gl, driver):
    with interop.connect(gl, *request.param) as opened:
        yield opened
    assert gl.error == "GL_NO_ERROR"


def round_trip(link, shared, size):
    for seed in (1, 3):
        shared.gl.write(noise(size, seed))
        with link.acquire(shared):
            assert get(link, shared) == noise(size, seed)
            put(link, shared, noise(size, seed + 1))
        assert shared.gl.read() == noise(size, seed + 1)
    shared.gl.release()


def test_buffers_of_any_size_cross_both_ways(gl, link, monkeypatch):
    monkeypatch.setattr(device_copy, "_PIECE_BYTES", 2**15)
    for size in (1, 255, 256, 257, 100_003):
        round_trip(link, link.share_buffer(gl.buffer(reserve=size)), size)


def test_every_bit_of_a_texture_crosses_both_ways(gl, link):
    for width, height in ((1, 1), (3, 5), (257, 67)):
        for dtype in ("f1", "f2", "f4"):
            for as_buffer in (False, True):
                shared = link.share_texture(gl.texture((width, height), 4, dtype=dtype), as_buffer=as_buffer)
                with link.acquire(shared):
                    assert isinstance(shared.cl, cl.Buffer if as_buffer else cl.Image)
                round_trip(link, shared, width * height * 4 * int(dtype[1]))


def test_rows_have_no_padding(gl, link):
    for components, dtype in ((1, "f1"), (2, "u1"), (1, "f4"), (2, "i4"), (2, "nu2")):
        shared = link.share_texture(gl.texture((257, 67), components, dtype=dtype), as_buffer=True)
        round_trip(link, shared, 257 * 67 * components * int(dtype[-1]))


def test_a_written_object_starts_with_opengls_contents_and_keeps_the_kernels(gl, link):
    shared = link.share_texture(gl.texture((4, 4), 4), "write")
    shared.gl.write(noise(64, 1))
    with link.acquire(unchanged=(shared,)):
        assert get(link, shared) == noise(64, 1)
    with link.acquire(shared):
        put(link, shared, noise(64, 2))
    with link.acquire(shared, unchanged=(shared,)):
        assert get(link, shared) == noise(64, 2)
    assert shared.gl.read() == noise(64, 2)


def test_switching_keeps_the_queue_and_all_contents(gl, link):
    start, queue = (link.interop, link.sync), link.queue
    points = link.share_buffer(gl.buffer(reserve=1000), "write")
    picture = link.share_texture(gl.texture((5, 5), 4, noise(100)), "read")
    points.used = 10
    for seed, mode in enumerate([*link.modes, start]):
        with link.acquire(points):
            put(link, points, noise(1000, seed))
        link.switch(*mode)
        assert (link.interop, link.sync, link.queue) == (*mode, queue)
        with link.acquire(points, picture):
            assert (get(link, points), get(link, picture)) == (noise(1000, seed), noise(100))


def test_only_the_used_bytes_need_to_cross(gl, link):
    shared = link.share_buffer(gl.buffer(bytes(100)), "write")
    for used in (0, 30):
        shared.used = used
        with link.acquire(shared):
            put(link, shared, noise(100))
        crossed = 100 if link.interop == "gl-sharing" else used
        assert shared.gl.read() == noise(100)[:crossed] + bytes(100 - crossed)


def test_an_exception_in_the_block_still_hands_back(gl, link):
    shared = link.share_buffer(gl.buffer(bytes(4)))

    def fail_after_writing():
        with link.acquire(shared):
            put(link, shared, b"kept")
            raise KeyError

    with pytest.raises(KeyError):
        fail_after_writing()
    assert shared.gl.read() == b"kept"
    with link.acquire(shared, shared):
        assert get(link, shared) == b"kept"
    assert link.handover_events
    assert link.handover_host_ns > 0


def test_no_frame_is_stale(gl, link):
    assert count_stale_frames(gl, link, 20) == 0


def test_pinned_pieces_take_turns(gl, monkeypatch):
    monkeypatch.setattr(host_copy, "is_integrated", lambda device: False)
    monkeypatch.setattr(host_copy, "_PIECE_BYTES", 64)
    with interop.connect(gl, "copy") as link:
        for size in (1, 64, 65, 128, 1001):
            round_trip(link, link.share_buffer(gl.buffer(reserve=size)), size)


def test_copy_moves_nothing_for_an_unchanged_object(gl):
    with interop.connect(gl, "copy") as link:
        shared = link.share_buffer(gl.buffer(bytes(8)))
        for _ in range(2):
            with link.acquire(unchanged=(shared,)):
                pass
        assert link.handover_events == []


def test_a_driver_that_refuses_the_copy_shaders_copies_by_itself(gl, driver, monkeypatch):
    monkeypatch.setattr(device_copy, "Template", lambda text: Template(text + "not GLSL"))
    with interop.connect(gl, "external-memory") as link:
        round_trip(link, link.share_buffer(gl.buffer(reserve=2**17)), 2**17)
        round_trip(link, link.share_texture(gl.texture((256, 128), 4)), 2**17)
