"""Made-up tables for the tests of learning from data."""

import numpy as np

from histprob_desktop.analysis.learning.regression_template import Predictor, RegressionDraft, RegressionSpec
from histprob_desktop.document.model import Column, Document, Settings, Table
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext

SIMULATOR = Simulator()
YEARS = np.arange(1300, 1390, 2)
NOISE = np.random.Generator(np.random.PCG64(5)).standard_normal(len(YEARS))


def with_table(**columns):
    """A document with the table `t`. A column called `date` holds dates."""
    heads = tuple(Column(name, "date" if name == "date" else "formula") for name in columns)
    cells = [[each if isinstance(each, str) else f"{each:.9g}" for each in values] for values in columns.values()]
    return Document(
        settings=Settings(10_000), tables=(Table("t", columns=heads, rows=tuple(zip(*cells, strict=True))),)
    )


def drafted(document, *against, case="", **rest):
    predictors = tuple(Predictor("dated(t.date)" if name == "date" else f"t.{name}", name, case) for name in against)
    return RegressionDraft(document, RegressionSpec("y", "t", "y", predictors, **rest), SIMULATOR, TaskContext())


def summaries(document):
    run = SIMULATOR.run(document)
    assert not [problem for problem in run.problems if problem.severity == "error"]
    return {name: result.summary() for name, result in run.results.items() if not result.axes}
