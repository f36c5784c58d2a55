"""Sorting through buckets gives what NumPy's own sort gives."""

import numpy as np
import pytest

from histprob_desktop.engine.running import bucket_sort

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "long upper tail": lambda rng, n: rng.lognormal(0, 30, n),
    "long lower tail": lambda rng, n: -rng.lognormal(0, 4, n),
    "both tails": lambda rng, n: rng.standard_cauchy(n),
    "narrow": lambda rng, n: 1e15 + rng.normal(0, 40, n),
    "tiny": lambda rng, n: rng.normal(0, 1e-315, n),
    "huge": lambda rng, n: rng.uniform(-1, 1, n) * 1.7e308,
    "counts": lambda rng, n: rng.poisson(3, n) * 1.0,
    "many counts": lambda rng, n: rng.poisson(30_000, n) * 1.0,
    "often zero": lambda rng, n: np.maximum(rng.normal(0.5, 1, n), 0),
    "clumps": lambda rng, n: rng.integers(0, 60, n) + rng.normal(0, 1e-9, n),
    "undefined": lambda rng, n: np.append(rng.normal(size=n - 90), [np.nan, np.inf, -np.inf] * 30),
    "undefined first": lambda rng, n: np.append(np.nan, rng.normal(size=n - 1)),
    "falling": lambda rng, n: -np.arange(n, dtype=float),
    "constant": lambda rng, n: np.full(n, 3.0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_lines_come_out_in_order(shape, monkeypatch):
    monkeypatch.setattr(bucket_sort, "_long_sorts_are_slow", lambda: True)
    rng = np.random.default_rng(5)
    for count in (100, 8192, 8192 + 128, *rng.integers(8000, 30_000, 3)):
        values = np.array([SHAPES[shape](rng, count) for _ in range(2)])
        np.testing.assert_array_equal(bucket_sort.sort_lines(values), np.sort(values))
        order = bucket_sort.argsort_lines(values)
        np.testing.assert_array_equal(np.take_along_axis(values, order, 1), np.sort(values))
        assert (np.sort(order) == np.arange(count)).all()
