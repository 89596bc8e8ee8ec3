import pytest

from tests.render.studio import Studio


@pytest.fixture(scope="module")
def open_studio():
    """For one module only, as other tests make OpenGL contexts of their own."""
    studio = Studio()
    yield studio
    studio.close()


@pytest.fixture(params=[True, False], ids=["tiles", "opengl"])
def each_rasteriser(request, open_studio):
    open_studio.tiles = request.param
    yield
    open_studio.tiles = True


@pytest.fixture
def studio(open_studio):
    open_studio.start()
    return open_studio
