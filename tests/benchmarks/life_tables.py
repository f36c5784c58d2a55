"""Times the life tables, in CPU seconds: `python -m tests.benchmarks.life_tables`."""

import time

from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.document.stable_population_template import PopulationSpec, add_population
from histprob_desktop.engine.simulator import Simulator


def main() -> None:
    spec = PopulationSpec("ages", "pert(20, 25, 32)", "uniform(0%, 0.5%)", oldest=49)
    for draws in (1000, 50_000, 1_000_000):
        start = Document(settings=Settings(draws=draws), variables=(Variable("alive", "survivors(20, ages_e0)"),))
        document, share, pyramid = add_population(start, spec)
        for name in ("alive", share, pyramid):
            before = time.process_time()
            assert name in Simulator().run(document, [name]).results
            print(f"{name}, {draws:,} scenarios: {time.process_time() - before:.2f} s")


if __name__ == "__main__":
    main()
