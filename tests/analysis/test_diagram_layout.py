from itertools import combinations

import numpy as np
import pytest

from histprob_desktop.analysis.diagram_layout import lay_out


def test_an_input_stands_next_to_what_it_feeds():
    places = lay_out({"a": [], "b": ["a"], "late": [], "c": ["b", "late"]}).places
    assert {name: column for name, (column, _) in places.items()} == {"a": 0, "b": 1, "late": 1, "c": 2}


def test_arrows_that_need_not_cross_do_not():
    places = lay_out({"a": [], "b": [], "c": [], "x": ["c"], "y": ["a"], "z": ["b"]}).places
    assert (
        np.argsort([places[name][1] for name in "cab"]).tolist() == np.argsort([places[n][1] for n in "xyz"]).tolist()
    )


def test_a_circle_and_a_long_chain_are_laid_out():
    assert {column for column, _ in lay_out({"a": ["b", "a"], "b": ["a"]}).places.values()} == {0, 1}
    assert lay_out({f"v{i}": [f"v{i + 1}"] * (i < 2000) for i in range(2001)}).places["v0"][0] == 2000


@pytest.mark.parametrize("seed", range(5))
def test_arrows_run_rightwards_and_nothing_overlaps(seed):
    rng = np.random.default_rng(seed)
    layout = lay_out({f"v{i}": [f"v{j}" for j in range(i) if rng.random() < 0.1] for i in range(40)})
    for (source, node), via in layout.routes.items():
        assert layout.places[node][0] - layout.places[source][0] == len(via) + 1
        assert all(abs(y - at) > 0.6 for x, y in via for column, at in layout.places.values() if column == x)
    assert all(a[0] != b[0] or abs(a[1] - b[1]) > 0.999 for a, b in combinations(layout.places.values(), 2))
