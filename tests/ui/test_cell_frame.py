import numpy as np
import pytest

from particles.scene.edit import with_value


@pytest.mark.parametrize("size", [(256, 256), (64, 128)])
def test_the_window_outlines_a_sheets_cell_in_its_own_shape(user, app, size):
    app.document.edit(with_value(app.document.scene, "export", {"file": "a.mp4"}), "Video")
    user.settle()
    plain = np.asarray(user.picture(), int)
    app.document.edit(with_value(app.document.scene, "export", {"file": "a.sheet.png", "size": size}), "Sheet")
    user.settle()
    outline = np.asarray(user.picture(), int)[..., 2] - plain[..., 2] > 40
    (sides,) = np.nonzero(outline.sum(axis=0) > 200)
    assert (sides[-1] - sides[0]) / outline[:, sides[0]].sum() == pytest.approx(size[0] / size[1], abs=0.02)
