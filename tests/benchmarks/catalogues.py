"""A chart of 50,000 dated finds in the window, and a result for each of 5,000 and 50,000 rows. Linux only.

Run it with `python -m tests.benchmarks.catalogues [finds] [rows]`. Both have the default 50,000 scenarios.
"""

import resource
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np

from histprob_desktop.document.project_files import save
from tests.benchmarks.desk import open_desk
from tests.benchmarks.timing import command
from tests.engine.models import axis, model, table

FINDS = 50_000


def finds(arguments):
    """Nearly every find has a span of its own, which crosses four of the periods' edges on average."""
    rng = np.random.default_rng(0)
    first = rng.integers(1, 500, FINDS)
    rows = np.column_stack([first, first + rng.integers(0, 200, FINDS), rng.integers(1, 6, FINDS)]).tolist()
    parts = {"axes": [axis("period", "1 CE", "700 CE", 25)], "tables": [table("t", ["a:date", "b:date", "kind"], rows)]}
    return model({"n": f"tally(period, t.a, t.b{arguments})"}, **parts)


def time_finds(path):
    with open_desk() as desk:
        for title, arguments in (("", ""), (", in 5 groups", ", by=t.kind"), (", weighted", ", weight=t.kind")):
            save(finds(arguments), path)
            start = process_time()
            first, *_, full = desk.open(path).pictures
            seconds = f"first picture {first:.2f} s, full {full:.1f} s, processor {process_time() - start:.1f} s"
            print(f"{FINDS:,} finds{title}: {seconds}", flush=True)


def time_rows(path):
    for count in (5_000, 50_000):
        areas = [[row % 97 + 1] for row in range(count)]
        save(model({"y": "t.area * pert(1, 2, 4, each=t)"}, tables=[table("t", ["area"], areas)]), path)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = command("run", path)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"A result for each of {count:,} rows: {seconds:.1f} s of processor time, {peak:.0f} MB", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ("rows", "finds"):
            {"finds": time_finds, "rows": time_rows}[name](Path(folder, "model.histprob"))


if __name__ == "__main__":
    main()
