"""Each feature from file to figures, through the window, the command and `run_file`, beside a plain NumPy script.

Run it with `python -m tests.benchmarks.features [NAME ...]`. `--finds FILE` tallies a real table with columns post_0
and ante_0 instead, and `--tempun` times that package beside it.

Each model is treated as new, except that "again" keeps its parsed formulas and quantile tables. The last columns say
how the time and peak memory of `run_file` grow with ten times the scenarios, and how they have grown from the row
above, which has a tenth of the input.
"""

import argparse
import tempfile
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from histprob_desktop import run_file
from histprob_desktop.document.project_files import save
from tests.benchmarks.desk import open_desk
from tests.benchmarks.timing import best_time, command, forget, numpy_summary
from tests.benchmarks.workloads import chosen, find_spans, finds

HEADINGS = "window", "command", "run_file", "again", "NumPy", "run_file", "NumPy", *("x time", "x memory") * 2


def cost(work, repeats):
    seconds, answer = best_time(work, repeats)
    forget()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6]), answer


def measure(desk, path, title, document, plain, smaller=None):
    output, draws = document.variables[-1].name, document.settings.draws
    save(document, path)
    window = min(desk.open(path).pictures[-1] for _ in range(2))
    launched = best_time(partial(command, "run", path, "--only", output), 2)[0]
    ours, answer = cost(partial(run_file, path, only=output), 3)
    theirs, mean = best_time(lambda: numpy_summary(plain(draws)), 2)
    figures = answer["results"][output]
    assert abs(np.ravel(figures["mean"])[-1] - mean) < 8 * np.ravel(figures["sd"])[-1] / draws**0.5, (figures, mean)
    again = min(timeit.repeat(partial(run_file, path, only=output), number=1, repeat=3))
    longer, larger = [np.nan] * 4, [np.nan] * 2 if smaller is None else ours / smaller
    if smaller is None:
        tenfold = cost(partial(run_file, path, draws=10 * draws, only=output), 3)[0]
        longer = [tenfold[0], best_time(lambda: numpy_summary(plain(10 * draws)), 2)[0], *tenfold / ours]
    cells = "".join(f"{each:9.3f}" for each in (window, launched, ours[0], again, theirs, *longer, *larger))
    print(f"{title:22}{cells}".replace("nan", "   "), flush=True)
    return ours


def time_tempun(path):
    import tempun

    def run():
        dates = [tempun.model_date(first, last, size=100) for first, last in find_spans(1717, path).tolist()]
        return tempun.timeblocks_from_randoms(dates, [-600, 400, 50], random_size=100)

    print(f"tempun: {100 * best_time(run, 1)[0]:.0f} s for 10,000 scenarios (from 100)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--finds", type=Path)
    parser.add_argument("--tempun", action="store_true")
    options = parser.parse_args()
    workloads = [(options.finds.stem[:20], *finds(path=options.finds))] if options.finds else chosen(options.names)
    print(
        f"{'':67}{'ten times the scenarios':>36}{'the input':>18}\n{'seconds':22}"
        + "".join(f"{each:>9}" for each in HEADINGS)
    )
    costs = {}
    with tempfile.TemporaryDirectory() as folder, open_desk() as desk:
        for title, *workload in workloads:
            name = title.split()[0]
            costs[name] = measure(desk, Path(folder, "model.histprob"), title, *workload, costs.get(name))
    if options.tempun:
        time_tempun(options.finds)


if __name__ == "__main__":
    main()
