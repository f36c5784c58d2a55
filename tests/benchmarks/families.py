"""Times every family beside PERT through the engine, and uncertain parameters beside NumPy's Generator.

Run it with `python -m tests.benchmarks.families`. It exits 1 if a family with fixed parameters takes more than
3 times as long as PERT.
"""

import sys
from functools import partial

import numpy as np

from histprob_desktop.beliefs.families import FAMILIES
from histprob_desktop.document.model import Document, Settings, Variable
from histprob_desktop.engine.simulator import Simulator
from tests.beliefs.making import make
from tests.benchmarks.cpu import cpu_time

DRAWS, BELIEFS, REPEATS, LIMIT = 1_000_000, 5, 3, 3
BLOCK = 32_768
FIXED = [
    *(family.example for family in FAMILIES.values()),
    "pert(p5=3, mode=15, p95=40)",
    "gamma(0.2, 1)",
    "integers(1, 5000)",
    "poisson(1500)",
    "binomial(1000000, 0.3)",
    "either(70%: 1, 30%: 2)",
    "either(30%: 0, 70%: lognormal(p5=1, p95=9))",
    "truncate(normal(50, 1), min=3, max=4)",
    "truncate(poisson(3), min=1)",
    "truncate(either(1: pert(0, 1, 2), 2: gamma(3, 1)), min=0.5, max=6)",
]


def simulate(formula):
    beliefs = tuple(Variable(f"x{index}", formula) for index in range(BELIEFS))
    total = Variable("total", " + ".join(belief.name for belief in beliefs))
    run = Simulator().run(Document(settings=Settings(DRAWS), variables=(*beliefs, total)), ["total"])
    assert not any(problem.severity == "error" for problem in run.problems), run.problems


def fixed():
    print(f"The sum of {BELIEFS} beliefs over {DRAWS:,} scenarios: CPU time, and as a multiple of PERT's")
    times = {formula: cpu_time(partial(simulate, formula), REPEATS) for formula in FIXED}
    pert = times[FAMILIES["pert"].example]
    for formula, seconds in times.items():
        print(f"{formula:70}{1000 * seconds:6.0f} ms{seconds / pert:6.1f}")
    return max(times.values()) / pert


def uncertain():
    random = np.random.default_rng(1)
    share, a, b = random.random(BLOCK), random.uniform(1, 5, BLOCK), random.uniform(1, 9, BLOCK)
    few, many = random.integers(4, 20, BLOCK), random.integers(300, 1500, BLOCK)
    peers = {
        "pert(0, share, 1)": lambda: random.beta(1 + 4 * share, 5 - 4 * share),
        "triangle(0, share, 1)": lambda: random.triangular(0, share, 1),
        "normal(a, b)": lambda: random.normal(a, b),
        "gamma(a, b)": lambda: random.gamma(a, b),
        "beta(a, b)": lambda: random.beta(a, b),
        "student(a)": lambda: random.standard_t(a),
        "poisson(b)": lambda: random.poisson(b),
        "poisson(many)": lambda: random.poisson(many),
        "binomial(few, share)": lambda: random.binomial(few, share),
        "binomial(many, share)": lambda: random.binomial(many, share),
    }
    print("\nParameters that differ in every draw: ns a draw from given uniforms, and with NumPy's Generator")
    u = random.random(BLOCK)
    for formula, peer in peers.items():
        belief = make(formula, share=share, a=a, b=b, few=few, many=many)
        ours, theirs = (cpu_time(work, 9) * 1e9 / BLOCK for work in (partial(belief.sample, u), peer))
        print(f"{formula:30}{ours:6.0f}{theirs:6.0f}")


if __name__ == "__main__":
    worst = fixed()
    uncertain()
    sys.exit(worst > LIMIT)
