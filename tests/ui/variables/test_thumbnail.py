import weakref

from histprob_desktop.ui.variables.thumbnail import thumbnail
from tests.engine.models import results


def test_a_thumbnail_is_kept_without_keeping_its_result(qapp):
    result = results({"x": "uniform(0, 1)"}, draws=100)["x"]
    image = thumbnail(result, 60, 20, 1.0, "black")
    assert thumbnail(result, 60, 20, 1.0, "black") is image
    assert thumbnail(result, 60, 20, 1.0, "red") != image
    alive = weakref.ref(result)
    del result
    assert alive() is None
