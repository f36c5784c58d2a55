"""A sweep of 21 values against one full run, and the time to its first picture, for each forward example.

Run it with `python -m tests.benchmarks.sweep`. The goals are at most 10 full runs, and a first picture in 200 ms.

A full run works out every result of a model that is new to the process. The sweep follows it, as in the window, and
takes the example's first output against each of its first three inputs. The slowest of those is shown.
"""

from time import perf_counter

from histprob_desktop.analysis.what_if.sweep_options import WhatIfOptions
from histprob_desktop.analysis.what_if.swept_input import choices
from histprob_desktop.document.examples import examples
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.digit_stability_check import outputs_of
from histprob_desktop.engine.result_types import last_pick_text
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.sensitivity.compute_panel_data import what_if
from tests.benchmarks.timing import best_time, forget


def sweep_time(document, output, name, rough):
    forget()
    simulator = Simulator()
    simulator.run(document)
    start = perf_counter()
    content = what_if(document, output, [name], {}, WhatIfOptions(), rough, simulator, TaskContext())
    assert content.chosen == name and content.view.chart, content.view.trouble
    return perf_counter() - start


def main():
    print(f"{'Example':22}{'Full run':>10}{'Sweep':>10}{'Runs':>7}{'First picture':>15}  (ms)")
    for example in examples():
        document = load(example.path)
        if document.applied_observations:
            continue
        plan = Simulator().plan(document)
        output = outputs_of(document, plan)[0]
        output = last_pick_text(output, plan.axes_of(output))
        if not (names := choices(document, plan, plan.target(output)).names[:3]):
            continue
        full = best_time(lambda document=document: Simulator().run(document))[0]
        whole, first = (
            max(min(sweep_time(document, output, name, rough) for _ in range(2)) for name in names)
            for rough in (False, True)
        )
        print(f"{example.path.stem:22}{1000 * full:10.0f}{1000 * whole:10.0f}{whole / full:7.1f}{1000 * first:15.0f}")


if __name__ == "__main__":
    main()
