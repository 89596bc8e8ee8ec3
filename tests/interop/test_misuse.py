"""Each mistake raises before a driver hears of it: the stand-in would fail the test otherwise."""

from concurrent.futures import ThreadPoolExecutor

import moderngl
import pytest

from particles import interop
from particles.interop import MisuseError
from particles.interop.contexts import close_context, headless_context
from tests.interop.contents import get


@pytest.fixture
def link(gl, driver):
    with interop.connect(gl) as opened:
        yield opened


@pytest.fixture
def shared(gl, link):
    return link.share_buffer(gl.buffer(b"data"))


def acquire(link, *objects):
    with link.acquire(*objects):
        pass


def test_nothing_else_happens_inside_a_block(gl, link, shared):
    other = gl.buffer(reserve=4)
    actions = (link.switch, link.close, shared.release, shared.gl.orphan, shared.gl.release, gl.release)
    with link.acquire(shared):
        for action in (*actions, lambda: acquire(link, shared), lambda: link.share_buffer(other)):
            with pytest.raises(MisuseError, match="inside an acquire block"):
                action()
        assert get(link, shared) == b"data"


def test_cl_needs_a_block_that_names_the_object(link, shared):
    acquire(link, shared)
    with pytest.raises(MisuseError, match="isn't acquired"):
        _ = shared.cl
    with link.acquire(), pytest.raises(MisuseError, match="isn't acquired"):
        _ = shared.cl


def test_a_released_object_can_only_be_shared_anew(link, shared):
    with pytest.raises(MisuseError, match="shared already"):
        link.share_buffer(shared.gl)
    shared.release()
    shared.release()
    with pytest.raises(MisuseError, match="no longer shared: it was released"):
        acquire(link, shared)
    with link.share_buffer(shared.gl) as again, link.acquire(again):
        assert get(link, again) == b"data"


@pytest.mark.parametrize(("method", "arguments"), [("orphan", ()), ("orphan", (64,)), ("release", ())])
def test_reallocating_a_buffer_ends_its_sharing_first(link, shared, driver, method, arguments):
    getattr(shared.gl, method)(*arguments)
    assert driver.leaks() == []
    with pytest.raises(MisuseError, match=rf"{method}\(\) was called on its OpenGL object"):
        acquire(link, shared)


def test_building_mipmaps_ends_a_textures_sharing(gl, link):
    picture = link.share_texture(gl.texture((4, 4), 4))
    picture.gl.build_mipmaps()
    with pytest.raises(MisuseError, match="build_mipmaps"):
        acquire(link, picture)
    picture.gl.filter = (moderngl.LINEAR, moderngl.LINEAR)
    with pytest.raises(MisuseError, match="mipmaps"):
        link.share_texture(picture.gl)


def test_a_closed_link_refuses_everything(gl, link, shared):
    link.close()
    link.close()
    shared.release()
    for action in (lambda: link.queue, link.switch, lambda: acquire(link), lambda: link.share_buffer(shared.gl)):
        with pytest.raises(MisuseError, match="link is closed"):
            action()
    with pytest.raises(MisuseError, match="its link was closed"):
        _ = shared.cl
    assert shared.gl.read() == b"data"


def test_objects_belong_to_their_link(gl, link, shared):
    with interop.connect(gl) as other, pytest.raises(MisuseError, match="another link"):
        acquire(other, shared)
    with pytest.raises(MisuseError, match="not Buffer"):
        acquire(link, shared.gl)


def test_other_threads_are_refused(gl, link, shared):
    with ThreadPoolExecutor(1) as thread:
        for action in (lambda: acquire(link, shared), link.close, shared.release, lambda: interop.connect(gl)):
            with pytest.raises(MisuseError, match="isn't current on this thread"):
                thread.submit(action).result()


def test_another_context_is_refused(gl, link, shared):
    other = headless_context()
    foreign = other.buffer(reserve=4)
    with pytest.raises(MisuseError, match="isn't current"):
        acquire(link, shared)
    close_context(other)
    gl.__enter__()
    with pytest.raises(MisuseError, match="another OpenGL context"):
        link.share_buffer(foreign)
    with pytest.raises(MisuseError, match="was released"):
        interop.connect(other)


def test_releasing_the_context_closes_the_link_first(gl, link, shared, driver):
    gl.release()
    assert driver.leaks() == []
    with pytest.raises(MisuseError, match="link is closed"):
        acquire(link, shared)


def test_textures_that_opencl_cannot_see_are_refused(gl, link):
    released = gl.texture((4, 4), 4)
    released.release()
    faults = {
        "no RGB images": gl.texture((4, 4), 3),
        "multisample": gl.texture((4, 4), 4, samples=4),
        "depth": gl.depth_texture((4, 4)),
        "dtype 'ni2'": gl.texture((4, 4), 4, dtype="ni2"),
        "internal format": gl.texture((4, 4), 4, internal_format=0x8C43),
        "not Texture3D": gl.texture3d((2, 2, 2), 4),
        "not Buffer": gl.buffer(reserve=4),
        "was released": released,
    }
    for words, texture in faults.items():
        with pytest.raises(MisuseError, match=words):
            link.share_texture(texture)


def test_bad_arguments_name_the_choices(gl, link, shared):
    for words, action in {
        "Did you mean 'gl-sharing'": lambda: interop.connect(gl, "gl_sharing"),
        "Did you mean 'fence'": lambda: link.switch(sync="fences"),
        "Did you mean 'read-write'": lambda: link.share_buffer(gl.buffer(reserve=4), "readwrite"),
        "takes a moderngl.Context": lambda: interop.connect(None),
        "from 0 to the buffer's 4 bytes": lambda: setattr(shared, "used", 5),
        "used is -1": lambda: setattr(shared, "used", -1),
        "crosses whole": lambda: setattr(link.share_texture(gl.texture((1, 1), 4)), "used", 1),
    }.items():
        with pytest.raises(MisuseError, match=words):
            action()
    with pytest.raises(interop.MachineError, match="copy transport has no fence"):
        link.switch("copy", "fence")
    with pytest.raises(interop.MachineError, match="No OpenCL device matches 'abacus'"):
        interop.connect(gl, device="abacus")
