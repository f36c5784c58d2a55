"""Times radiocarbon dates in three phases, as Order and phases writes them, against their exact posterior.

python -m tests.benchmarks.chronology
"""

from time import perf_counter, process_time

from histprob_desktop.analysis.chronology_timeline import timeline
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.figures.timeline import timeline_chart
from histprob_desktop.task_context import TaskContext
from tests.chronology_models import exact_boundaries, phased, simulated_site

TARGETS = {50: 5, 200: 30}
"""Seconds to 2,000 effective scenarios, by the number of dates."""


def main():
    Simulator().run(phased(simulated_site(6)), first=100)
    print("Dates  Seed  Seconds    CPU  Target  Effective  Worst error of a boundary's mean  Timeline")
    for count, target in TARGETS.items():
        for seed in (1, 2, 3):
            document, simulator = phased(simulated_site(count, seed)), Simulator()
            start, cpu = perf_counter(), process_time()
            run = simulator.run(document)
            seconds, cpu = perf_counter() - start, process_time() - cpu
            if errors := [problem.message for problem in run.problems if problem.severity == "error"]:
                print(f"{count:5}  {seed:4}  {seconds:7.1f}  {cpu:5.1f}  {errors[0]}")
                continue
            start = perf_counter()
            timeline_chart(timeline(document, "timeline", simulator, TaskContext()))
            drawn = perf_counter() - start
            exact = exact_boundaries(document, step=2)
            worst = max(abs(run.results[name].summary().mean - mean) / sd for name, (mean, sd) in exact.items())
            print(
                f"{count:5}  {seed:4}  {seconds:7.1f}  {cpu:5.1f}  {target:6}  {run.effective:9,.0f}  "
                f"{worst:29.3f} sd  {drawn:6.2f} s"
            )


if __name__ == "__main__":
    main()
