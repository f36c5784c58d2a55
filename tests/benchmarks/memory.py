"""Peak memory and time of `histprob run --json` on large models, with every variable summarised. Linux only.

Run it with `python -m tests.benchmarks.memory`.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from histprob_desktop.document.project_files import save
from tests.benchmarks.peers import total_model
from tests.benchmarks.timing import best_time, command
from tests.benchmarks.workloads import citizenship, limits
from tests.engine.models import YEARS, axis, model, table


def regions():
    formulas = {
        "growth": "normal(0.1%, 0.5%, each=(year, regions))",
        "people": "evolve(year, regions.start, previous(people) * (1 + growth))",
        "total": "sum(people, over=regions)",
    }
    return model(formulas, axes=YEARS, tables=[table("regions", ["start"], [[f"pert{each}"] for each in limits(40)])])


def finds():
    rng = np.random.default_rng(0)
    first = rng.integers(1, 500, 200_000)
    rows = np.column_stack([first, first + rng.integers(0, 200, len(first))]).tolist()
    parts = {"axes": [axis("period", "1 CE", "700 CE", 25)], "tables": [table("t", ["a:date", "b:date"], rows)]}
    return model({"n": "tally(period, t.a, t.b)"}, **parts)


def main():
    cases = [
        ("20 beliefs and their sum", total_model(), 1_000_000),
        ("20 beliefs and their sum", total_model(), 10_000_000),
        ("Citizenship", citizenship()[0], 100_000),
        ("Citizenship", citizenship()[0], 1_000_000),
        ("40 regions x 199 years", regions(), 50_000),
        ("200,000 finds", finds(), 1_000),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, document, draws in cases:
            save(document, path := Path(folder, "model.histprob"))
            seconds, peak = best_time(partial(command, "run", path, "--json", "--draws", draws), 1)
            print(f"{name:26}{draws:12,} scenarios{seconds:7.1f} s{peak:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
