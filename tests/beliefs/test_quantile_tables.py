"""The quick ways to a quantile against the exact one."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from histprob_desktop.beliefs.beta_gamma_student import Beta, Gamma, Student
from histprob_desktop.beliefs.discrete import Binomial, Poisson
from histprob_desktop.beliefs.logit_probit_conversions import SCORES
from histprob_desktop.beliefs.pert import Pert
from histprob_desktop.beliefs.quantile_surface import QuantileSurface
from histprob_desktop.beliefs.quantile_tables import QuantileTable

RANDOM = np.random.default_rng(2)
SIZE = 20_000
U = special.expit(RANDOM.uniform(-11.9, 11.9, SIZE))


def spread(low, high):
    return np.exp(RANDOM.uniform(np.log(low), np.log(high), SIZE))


def test_a_table_is_refined_at_kinks_and_jumps():
    asked = []

    def rough(z):
        asked.append(z.size)
        return z + 3 * np.maximum(z - 0.3, 0) + (z > -1.234)

    table, z = QuantileTable(rough, SCORES), RANDOM.normal(size=SIZE)
    values = table(z)
    assert sum(asked) < 2000
    assert_allclose(values, rough(z), atol=1e-5)


@pytest.mark.parametrize(
    "shape",
    [
        Pert(RANDOM.uniform(-0.01, 1.01, SIZE).clip(0, 1)),
        Gamma(spread(0.06, 1e6)),
        Student(spread(0.4, 1e6)),
        Beta(spread(0.4, 2.7), spread(8, 50)),
    ],
    ids=lambda shape: type(shape).__name__,
)
def test_the_atlas_covers_ordinary_shapes(shape):
    found = shape.look_up(special.logit(U))
    exact = shape.exact(special.ndtri(U))
    scale = shape.exact(np.array(1.0)) - shape.exact(np.array(-1.0))
    assert np.all(abs(found - exact) <= 1e-6 * scale + 1e-5 * abs(exact - shape.exact(np.array(0.0))))


def test_shapes_beyond_the_atlas_are_exact():
    k, u = np.array([0.01, 1e9, 2]), np.array([0.9, 0.3, 1e-9])
    assert_allclose(Gamma(k).quantile(u), stats.gamma(k).ppf(u), rtol=1e-9)


def new_atlas(function):
    return QuantileSurface(
        function, dimensions=1, span=(0, 4), nodes=(10, 30), cells=(16, 64), degree=3, tolerance=1e-6
    )


def test_a_tile_that_fails_its_check_is_not_used():
    atlas = new_atlas(lambda t, s: t / 12 + abs(s - 1.4))
    assert_allclose(atlas(np.zeros(3), np.array([0.5, 1.5, 2.5])), [0.9, np.nan, 1.1], atol=1e-6)


def test_tiles_are_the_same_in_any_order_and_on_any_thread():
    def smooth(t, s):
        return np.sin(t / 12 + s)

    places, shared = RANDOM.uniform(0, 4, 40), new_atlas(smooth)
    with ThreadPoolExecutor(4) as pool:
        singly = list(pool.map(lambda place: shared(np.ones(1), np.array([place]))[0], places))
    assert_array_equal(singly, new_atlas(smooth)(np.ones(40), places))


def test_uncertain_counts_are_exact():
    u = RANDOM.random(SIZE)
    mean, n, p = spread(1e-3, 1e5), np.floor(spread(0.5, 1e5)), RANDOM.uniform(-0.01, 1.01, SIZE).clip(0, 1)
    for levels in (u, U):
        assert_array_equal(Poisson(mean).quantile(levels), stats.poisson(mean).ppf(levels))
        assert_array_equal(Binomial(n, p).quantile(levels), Binomial(n, p).exact(special.ndtri(levels)))
    inner = (p > 0) & (p < 1)
    assert_array_equal(Binomial(n, p).at_score(special.ndtri(u))[inner], stats.binom(n, p).ppf(u)[inner])
