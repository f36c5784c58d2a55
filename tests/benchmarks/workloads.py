"""A model for each feature, with a plain NumPy script that makes the same draws: `plain(scenarios)`."""

from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from histprob_desktop.document.project_files import load
from histprob_desktop.io.importing.options_and_preview import ImportOptions
from histprob_desktop.io.importing.table_reading import preview_file
from histprob_desktop.resource_paths import RESOURCES
from tests.benchmarks.timing import numpy_pert
from tests.engine.models import axis, model, table

rng = np.random.default_rng(1)


def limits(count):
    made = np.random.default_rng(count).uniform([1, 11, 31], [10, 30, 90], (count, 3))
    return [tuple(row) for row in made.round(2).tolist()]


def summed(formulas, **parts):
    beliefs = {f"x{i}": formula for i, formula in enumerate(formulas)}
    return model(beliefs | {"y": " + ".join(beliefs)}, **parts)


def many_variables(count=1000):
    return summed(f"pert{each}" for each in limits(count)), lambda n: sum(
        numpy_pert(rng, *each, n) for each in limits(count)
    )


def correlated(count=100):
    def plain(n):
        matrix = np.full((count, count), 2 * np.sin(np.pi * 0.3 / 6))
        np.fill_diagonal(matrix, 1)
        total = np.zeros(n)
        for each, score in zip(
            limits(count), np.linalg.cholesky(matrix) @ rng.standard_normal((count, n)), strict=True
        ):
            total[np.argsort(score)] += np.sort(numpy_pert(rng, *each, n))
        return total

    pairs = [{"a": f"x{a}", "b": f"x{b}", "rank": 0.3} for a, b in combinations(range(count), 2)]
    return summed((f"pert{each}" for each in limits(count)), correlations=pairs), plain


def mixtures(count=10):
    def plain(n):
        return sum(
            np.where(rng.random(n) < 0.7, numpy_pert(rng, *each, n), rng.normal(each[2], 5, n))
            for each in limits(count)
        )

    return summed(f"either(70%: pert{each}, 30%: normal({each[2]}, 5))" for each in limits(count)), plain


def truncation(count=10):
    def plain(n):
        return sum(mean + sd * ndtri(rng.uniform(ndtr(-mean / sd), 1, n)) for mean, sd, _ in limits(count))

    return summed(f"truncate(normal({mean}, {sd}), min=0)" for mean, sd, _ in limits(count)), plain


def uncertain_limits(count=10):
    def plain(n):
        return sum(numpy_pert(rng, low, mode, rng.uniform(high, 100, n), n) for low, mode, high in limits(count))

    return summed(f"pert({low}, {mode}, uniform({high}, 100))" for low, mode, high in limits(count)), plain


def uncertain_shapes(count=10):
    """Gamma and beta, whose quantiles have no closed form."""

    def plain(n):
        return sum(
            rng.gamma(rng.uniform(1, low + 1, n), mode * rng.beta(rng.uniform(1, 5, n), 3))
            for low, mode, _ in limits(count)
        )

    formulas = (f"gamma(uniform(1, {low + 1}), {mode} * beta(uniform(1, 5), 3))" for low, mode, _ in limits(count))
    return summed(formulas), plain


def uncertain_counts(count=10):
    def plain(n):
        return sum(
            rng.binomial(rng.poisson(rng.uniform(low, mode, n)), rng.random(n)) for low, mode, _ in limits(count)
        )

    return summed(f"binomial(poisson(uniform({low}, {mode})), uniform(0, 1))" for low, mode, _ in limits(count)), plain


def yearly_draws(count=199):
    def plain(n):
        stock = np.full(n, 100.0)
        for _ in range(count - 1):
            stock *= 1 + numpy_pert(rng, -0.03, 0.002, 0.02, n)
        return stock

    stock = "evolve(year, 100, previous(stock) * (1 + pert(-3%, 0.2%, 2%, each=year)))"
    return model({"stock": stock, "y": f"stock[{count} CE]"}, axes=[axis("year", "1 CE", f"{count} CE")]), plain


def observations(count=10):
    def plain(n):
        total = sum(numpy_pert(rng, *each, n) for each in limits(count))
        weights = np.exp(-0.5 * ((total - 23 * count) / (2 * count)) ** 2)
        return rng.choice(total, n, p=weights / weights.sum())

    return summed(
        (f"pert{each}" for each in limits(count)),
        observations=[{"formula": f"normal(y, {2 * count})", "value": 23 * count}],
    ), plain


def big_table(count=5000):
    def plain(n):
        low, mode, high = np.array(limits(count)).T[:, :, None]
        return np.concatenate([numpy_pert(rng, low, mode, high, (count, 100)).sum(axis=0) for _ in range(n // 100)])

    rows = [[f"pert{each}"] for each in limits(count)]
    return model({"y": "sum(t.v)"}, tables=[table("t", ["v"], rows)], draws=2000), plain


def find_spans(count, path=None):
    """First and last years, with 1 BCE as 0."""
    if path:
        read = preview_file(path, ImportOptions(types={"post_0": "date", "ante_0": "date"}), model({}).dating).table
        names = [column.name for column in read.columns]
        cells = [[row[names.index(name)] for name in ("post_0", "ante_0")] for row in read.rows]
        years = np.array([[int(float(cell)) for cell in row] for row in cells if all(row)])
        return years + (years < 0)
    made = np.random.default_rng(0)
    first = made.integers(-24, 14, count) * 25 + 1
    return np.column_stack([first, first + made.choice([9, 24, 49, 99, 199, 399], count)])


def finds(count=1717, path=None):
    first, last = find_spans(count, path).T

    def plain(n):
        counts = []
        for _ in range(n // 100):
            period = ((first + rng.random((100, len(first))) * (last + 1 - first) + 599) // 50).clip(-1, 20).astype(int)
            counts.append(
                np.bincount((period + 1 + 22 * np.arange(100)[:, None]).ravel(), minlength=2200).reshape(-1, 22)
            )
        return np.concatenate(counts)[:, 1:-1].T

    rows = [
        [year if year > 0 else year - 1 for year in span] for span in zip(first.tolist(), last.tolist(), strict=True)
    ]
    parts = {"axes": [axis("period", "600 BCE", "400 CE", 50)], "tables": [table("t", ["a:date", "b:date"], rows)]}
    return model({"y": "tally(period, t.a, t.b)"}, draws=10_000, **parts), plain


def numpy_citizenship(n):
    def pert(*each):
        return numpy_pert(rng, *each, n)

    people, peak, enslaved = pert(30e6, 40e6, 55e6), pert(1.05, 1.3, 1.6), pert(0.04, 0.08, 0.15)
    end, first, last = peak * pert(0.75, 0.92, 1.05), pert(6e3, 8e3, 11e3), pert(6e3, 10e3, 15e3)
    survival, children, office = pert(0.4, 0.5, 0.6), pert(0.3, 1, 2), pert(200, 400, 700) * pert(2, 6, 14)
    grants = pert(500, 2e3, 12e3)
    freed, citizens, before = pert(0.1, 0.2, 0.5) * pert(0.002, 0.008, 0.02), pert(1e6, 1.8e6, 2.8e6), people
    for year in range(15, 213):
        level = 1 + (peak - 1) * ((year - 14) / 151) if year <= 165 else peak + (end - peak) * ((year - 165) / 47)
        population = people * level
        army = survival * (first + (last - first) * ((year - 39) / 198)) if year >= 39 else 0
        army = army * (1 + children) if year < 140 else army
        citizens = citizens * (population / before + freed) + army + (0.25 if year < 74 else 1) * office + grants
        before = population
    return citizens / (before * (1 - enslaved))


def citizenship():
    return load(RESOURCES / "examples" / "citizenship.histprob"), numpy_citizenship


WORKLOADS = {
    many_variables: (100, 1000),
    correlated: (32, 100),
    mixtures: (10, 100),
    truncation: (10, 100),
    uncertain_limits: (10, 100),
    uncertain_shapes: (10, 100),
    uncertain_counts: (10, 100),
    yearly_draws: (199, 1990),
    observations: (10, 100),
    big_table: (500, 5000),
    finds: (1717, 17_170),
    citizenship: (),
}
"""Each with a count, and the count that gives ten times the input. For correlations, the input is the pairs."""


def chosen(names):
    """The workloads that `names` lists, or all: each as its title, its model and its script."""
    for make, counts in WORKLOADS.items():
        if not names or make.__name__ in names:
            yield from ((f"{make.__name__} {count}", *make(count)) for count in counts)
            if not counts:
                yield make.__name__, *make()
