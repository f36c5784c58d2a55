"""Sensitivity, opening, saving and a report: in the window, by command and in Python, beside a plain script.

Run it with `python -m tests.benchmarks.tasks`. Each is timed at a usual size and at ten times that. "Held" is the
longest pause of the window.
"""

import json
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from histprob_desktop.analysis.sensitivity.sobol import sensitivity
from histprob_desktop.document import edits
from histprob_desktop.document.project_files import load, save
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report.report_files import write_report
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from tests.benchmarks.big_files import project
from tests.benchmarks.desk import open_desk
from tests.benchmarks.timing import best_time, command, numpy_pert
from tests.benchmarks.workloads import limits, many_variables, rng

DRAWS = 50_000


def numpy_sobol(beliefs):
    """Saltelli's first-order and Jansen's total shares, with the model run again for each input."""
    a, b = (np.array([numpy_pert(rng, *each, DRAWS) for each in limits(beliefs)]) for _ in range(2))
    at_a, at_b, shares = a.sum(axis=0), b.sum(axis=0), []
    for row in range(beliefs):
        own, a[row] = a[row].copy(), b[row]
        change = a.sum(axis=0) - at_a
        a[row] = own
        shares.append([np.mean((at_b - at_b.mean()) * change), np.mean(change**2) / 2])
    return np.array(shares) / at_a.var()


def numpy_report(beliefs, path):
    """Much less than HistProb writes: a histogram and a line of figures for the result and for each belief."""
    from matplotlib.figure import Figure

    draws, lines = [numpy_pert(rng, *each, DRAWS) for each in limits(beliefs)], [str(numpy_sobol(beliefs))]
    figure = Figure(figsize=(6, 3))
    axes = figure.add_subplot()
    for number, values in enumerate([sum(draws), *draws]):
        axes.clear()
        axes.stairs(*np.histogram(values, 60), fill=True)
        figure.savefig(path.with_name(f"{number}.svg"))
        lines.append(f"<img src={number}.svg><p>{values.mean()} {np.quantile(values, [0.025, 0.5, 0.975])}")
    path.write_text("\n".join(lines))


def ranking(desk, path, size):
    save(many_variables(size)[0], path)
    desk.open(path).do(partial(desk.window.show_panel, "What matters"))
    yield desk.seconds, desk.held
    desk.window.show_panel("Result")
    yield partial(command, "sensitivity", path, "y", "--json")
    yield lambda: sensitivity(load(path), "y", Simulator(), TaskContext(), "plain")
    yield partial(numpy_sobol, size)


def report(desk, path, size):
    document, out = many_variables(size)[0], path.with_suffix(".html")
    save(document, path)
    work = partial(write_report, document, out)
    desk.open(path).do(partial(run_with_progress, desk.workspace, desk.window, "Writing the report", work))
    yield desk.seconds, desk.held
    yield partial(command, "report", path, "-o", out)
    yield lambda: write_report(load(path), out, Simulator(), TaskContext())
    yield partial(numpy_report, size, out)


def opening(desk, path, size):
    """In the window, this includes checking every cell."""
    save(project(size), path)
    yield desk.open(path).seconds, desk.held
    yield None
    yield partial(load, path)
    yield lambda: json.loads(path.read_bytes())


def saving(desk, path, size):
    document = project(size)
    save(document, path)
    desk.open(path).do(partial(desk.workspace.edit, "Edit", edits.put(desk.workspace.document, ("title",), "New")))
    yield desk.do(desk.window.files.save).seconds, desk.held
    yield None
    plain, numbers = json.loads(path.read_bytes()), count()
    yield lambda: save(document, path.with_stem(str(next(numbers))))
    yield lambda: path.with_suffix(".json").write_text(json.dumps(plain, indent=1))


def main():
    print(f"{'seconds':20}" + "".join(f"{each:>9}" for each in ("window", "held", "command", "Python", "script")))
    with tempfile.TemporaryDirectory() as folder, open_desk() as desk:
        for task, usual in ((ranking, 20), (report, 10), (opening, 20_000), (saving, 20_000)):
            for size in (usual, 10 * usual):
                steps = task(desk, Path(folder, "model.histprob"), size)
                times = [*next(steps), *(best_time(work, 2)[0] if work else np.nan for work in steps)]
                print(f"{task.__name__:10}{size:10,}" + "".join(f"{each:9.3f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
