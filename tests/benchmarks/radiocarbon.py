"""Calibrates 2,000 radiocarbon dates and sums their probabilities, beside IOSACal and rcarbon.

Run it with `python -m tests.benchmarks.radiocarbon`. `--iosacal PYTHON` and `--rcarbon RSCRIPT` name the programs in
which those peers are installed, and each then runs once. The comparison is of processor time, without the loading of
libraries. The dates are illustrative, and all different.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from histprob_desktop.beliefs import radiocarbon
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.model import Axis, Column, Document, Settings, Table, Variable
from histprob_desktop.engine.simulator import Simulator

COUNT, FIRST, LAST = 2000, -9999, 1500
IOSACAL = """
import sys, time, numpy as np
from iosacal import R
dates = np.loadtxt(sys.argv[1])
start, total = time.process_time(), np.zeros(55001)
for age, error in dates:
    years, mass = np.asarray(R(age, error, "").calibrate("intcal20")).T
    total[years.astype(int)] += mass / mass.sum()
print(time.process_time() - start)
np.savetxt(sys.argv[2], total)
"""
RCARBON = """
suppressMessages(library(rcarbon))
files <- commandArgs(TRUE)
dates <- read.table(files[1])
seconds <- system.time({
  calibrated <- calibrate(dates[, 1], dates[, 2], calCurves = "intcal20", verbose = FALSE)
  summed <- spd(calibrated, timeRange = c(11949, 450), verbose = FALSE)
})
cat(seconds[["user.self"]] + seconds[["sys.self"]])
total <- numeric(55001)
total[summed$grid$calBP + 1] <- summed$grid$PrDens
write(total, files[2], ncolumns = 1)
"""


def laboratory_dates(seed):
    random = np.random.default_rng(seed)
    return np.column_stack([random.choice(np.arange(1000, 9500), COUNT, False), random.integers(20, 101, COUNT)])


def project(dates, step, draws, cells):
    """Returns the dates as columns of ages and errors, or as the column of beliefs that importing writes."""
    rows = tuple((str(age), str(error), f"radiocarbon({age}, {error})") for age, error in dates)
    years = "t.calibrated" if cells else "radiocarbon(t.age, t.error, each=t)"
    return Document(
        settings=Settings(draws=draws),
        axes=(Axis("period", str(FIRST), str(LAST), str(step)),),
        tables=(Table("t", columns=tuple(map(Column, ("age", "error", "calibrated"))), rows=rows),),
        variables=(Variable("summed", f"tally(period, {years})"),),
    )


def timed(document):
    radiocarbon._score_table.cache_clear()
    start, cpu = time.perf_counter(), time.process_time()
    result = Simulator().run(document, ["summed"]).results["summed"]
    return time.perf_counter() - start, time.process_time() - cpu, result


def peer(program, script, dates):
    """Returns a peer's seconds, and its sum for each year from `FIRST` to `LAST`."""
    with tempfile.TemporaryDirectory() as folder:
        source, ages, total = (Path(folder, name) for name in ("script", "ages", "total"))
        source.write_text(script)
        np.savetxt(ages, dates, "%d")
        seconds = subprocess.run([program, source, ages, total], check=True, capture_output=True, text=True).stdout
        return float(seconds.split()[-1]), np.loadtxt(total)[1950 - np.arange(FIRST, LAST + 1)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--iosacal")
    parser.add_argument("--rcarbon")
    options, dates = parser.parse_args(), laboratory_dates(0)
    special.ndtri(0.5)
    for title, step, draws, cells in (
        ("The exact sum for each year", 1, 10, False),
        ("The same, from a column of beliefs", 1, 10, True),
        ("Periods of 25 years, with their band from 50,000 scenarios", 25, 50_000, False),
        ("The same, from a column of beliefs", 25, 50_000, True),
    ):
        # Other dates each time, so that nothing is served from a cache.
        seconds, cpu, _ = timed(project(laboratory_dates(step + cells), step, draws, cells))
        print(f"{title:62}{seconds:7.2f} s, processor {cpu:.2f} s", flush=True)
    _, ours, result = timed(project(dates, 1, 10, False))
    print(f"HistProb, beside the peers: {ours:.2f} s", flush=True)
    for name, program, script in (("IOSACal", options.iosacal, IOSACAL), ("rcarbon", options.rcarbon, RCARBON)):
        if program:
            seconds, total = peer(program, script, dates)
            apart = np.abs(total.cumsum() - result.statistics["point"].cumsum()).max() / COUNT
            print(f"{name}: {seconds:.1f} s, {seconds / ours:.0f} times as long. Running sums differ by {apart:.3%}.")


if __name__ == "__main__":
    main()
