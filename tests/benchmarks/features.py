"""Each feature from file to figures, beside a plain NumPy script, at the usual size and at ten times that.

Run it with `python -m tests.benchmarks.features [NAME ...]`. `--finds FILE` tallies a real table with columns post_0
and ante_0 in place of the made-up one, and `--tempun` times that package beside it.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import ndtr, ndtri

from histprob_desktop import run_file
from histprob_desktop.bundle import RESOURCES
from histprob_desktop.document.storage import load, save
from histprob_desktop.exchange.importing.options import ImportOptions
from histprob_desktop.exchange.importing.reading import preview_file
from tests.benchmarks.timing import best_time, numpy_pert, numpy_summary
from tests.engine.models import YEARS, axis, model, table

DRAWS = 50_000
rng = np.random.default_rng(1)


def limits(count):
    made = np.random.default_rng(count).uniform([1, 11, 31], [10, 30, 90], (count, 3))
    return [tuple(row) for row in made.round(2).tolist()]


def summed(formulas, **parts):
    beliefs = {f"x{i}": formula for i, formula in enumerate(formulas)}
    return model(beliefs | {"y": " + ".join(beliefs)}, **parts)


def many_variables():
    return summed(f"pert{each}" for each in limits(1000)), lambda n: sum(
        numpy_pert(rng, *each, n) for each in limits(1000)
    )


def correlated():
    def plain(n):
        matrix = np.full((100, 100), 2 * np.sin(np.pi * 0.3 / 6))
        np.fill_diagonal(matrix, 1)
        total = np.zeros(n)
        for each, score in zip(limits(100), np.linalg.cholesky(matrix) @ rng.standard_normal((100, n)), strict=True):
            total[np.argsort(score)] += np.sort(numpy_pert(rng, *each, n))
        return total

    pairs = [{"a": f"x{a}", "b": f"x{b}", "rank": 0.3} for a, b in combinations(range(100), 2)]
    return summed((f"pert{each}" for each in limits(100)), correlations=pairs), plain


def mixtures():
    def plain(n):
        return sum(
            np.where(rng.random(n) < 0.7, numpy_pert(rng, *each, n), rng.normal(each[2], 5, n)) for each in limits(10)
        )

    return summed(f"either(70%: pert{each}, 30%: normal({each[2]}, 5))" for each in limits(10)), plain


def truncation():
    def plain(n):
        return sum(mean + sd * ndtri(rng.uniform(ndtr(-mean / sd), 1, n)) for mean, sd, _ in limits(10))

    return summed(f"truncate(normal({mean}, {sd}), min=0)" for mean, sd, _ in limits(10)), plain


def uncertain_parameters():
    def plain(n):
        return sum(numpy_pert(rng, low, mode, rng.uniform(high, 100, n), n) for low, mode, high in limits(10))

    return summed(f"pert({low}, {mode}, uniform({high}, 100))" for low, mode, high in limits(10)), plain


def yearly_draws():
    def plain(n):
        stock = np.full(n, 100.0)
        for _ in range(198):
            stock *= 1 + numpy_pert(rng, -0.03, 0.002, 0.02, n)
        return stock

    stock = "evolve(year, 100, previous(stock) * (1 + pert(-3%, 0.2%, 2%, each=year)))"
    return model({"stock": stock, "y": "stock[212 CE]"}, axes=YEARS), plain


def observations():
    def plain(n):
        total = sum(numpy_pert(rng, *each, n) for each in limits(10))
        weights = np.exp(-0.5 * ((total - 230) / 20) ** 2)
        return rng.choice(total, n, p=weights / weights.sum())

    return summed(
        (f"pert{each}" for each in limits(10)), observations=[{"formula": "normal(y, 20)", "value": 230}]
    ), plain


def big_table():
    def plain(n):
        low, mode, high = np.array(limits(5000)).T[:, :, None]
        return np.concatenate([numpy_pert(rng, low, mode, high, (5000, 100)).sum(axis=0) for _ in range(n // 100)])

    rows = [[f"pert{each}"] for each in limits(5000)]
    return model({"y": "sum(t.v)"}, tables=[table("t", ["v"], rows)], draws=2000), plain


def find_spans(path=None):
    """First and last years, with 1 BCE as 0."""
    if path:
        read = preview_file(path, ImportOptions(types={"post_0": "date", "ante_0": "date"}), model({}).dating).table
        names = [column.name for column in read.columns]
        cells = [[row[names.index(name)] for name in ("post_0", "ante_0")] for row in read.rows]
        years = np.array([[int(float(cell)) for cell in row] for row in cells if all(row)])
        return years + (years < 0)
    made = np.random.default_rng(0)
    first = made.integers(-24, 14, 1717) * 25 + 1
    return np.column_stack([first, first + made.choice([9, 24, 49, 99, 199, 399], 1717)])


def finds(path=None):
    first, last = find_spans(path).T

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


FEATURES = [
    many_variables,
    correlated,
    mixtures,
    truncation,
    uncertain_parameters,
    yearly_draws,
    observations,
    big_table,
    finds,
    citizenship,
]


def measure(name, document, plain, folder):
    path, output = Path(folder, "model.histprob"), document.variables[-1].name
    save(document, path)
    command = [sys.executable, "-c", "from histprob_desktop.cli import main; main()", "run", path, "--only", output]
    cells = [f"{best_time(lambda: subprocess.run(command, capture_output=True, check=True), 2)[0]:8.2f}"]
    for draws, repeats in ((document.settings.draws, 3), (10 * document.settings.draws, 2)):
        ours, answer = best_time(lambda n=draws: run_file(path, draws=n, only=output), repeats)
        theirs, mean = best_time(lambda n=draws: numpy_summary(plain(n)), repeats - 1)
        figures = answer["results"][output]
        assert abs(np.ravel(figures["mean"])[-1] - mean) < 8 * np.ravel(figures["sd"])[-1] / draws**0.5, (figures, mean)
        cells.append(f"{ours:8.3f}{theirs:8.3f}{theirs / ours:6.1f}x")
    print(f"{name:22}", *cells, flush=True)


def time_tempun(path):
    import tempun

    def run():
        dates = [tempun.model_date(first, last, size=100) for first, last in find_spans(path).tolist()]
        return tempun.timeblocks_from_randoms(dates, [-600, 400, 50], random_size=100)

    print(f"tempun: {100 * best_time(run, 1)[0]:.0f} s for 10,000 scenarios (from 100)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--finds", type=Path)
    parser.add_argument("--tempun", action="store_true")
    options = parser.parse_args()
    print("seconds                 command run_file   NumPy   gain x10: ours  NumPy   gain")
    with tempfile.TemporaryDirectory() as folder:
        for feature in FEATURES:
            if not options.names or feature.__name__ in options.names:
                measure(feature.__name__, *(finds(options.finds) if feature is finds else feature()), folder)
    if options.tempun:
        time_tempun(options.finds)


if __name__ == "__main__":
    main()
