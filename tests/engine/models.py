"""Small models, written as a file would hold them."""

import json

from histprob_desktop.document.model import Document, Variable
from histprob_desktop.document.project_files import loads
from histprob_desktop.engine.simulator import Simulator

YEARS = [{"name": "year", "from": "14 CE", "to": "212 CE"}]


def model(formulas, *, draws=50_000, seed=1, settings=None, **parts):
    variables = [{"name": name, "formula": formula} for name, formula in formulas.items()]
    settings = {"draws": draws, "seed": seed} | (settings or {})
    return loads(json.dumps({"format": "histprob", "version": 1, "settings": settings, "variables": variables} | parts))


def plain_model(**formulas):
    """Variables and nothing else, with no check that their names or formulas can be read."""
    return Document(variables=tuple(Variable(name, formula) for name, formula in formulas.items()))


def table(name, columns, rows, key=""):
    """Columns are written "name" or "name:type"."""
    specs = [dict(zip(("name", "type"), column.split(":"), strict=False)) for column in columns]
    return {"name": name, "columns": specs, "rows": rows, "key": key}


def axis(name, first, last, step=1):
    return {"name": name, "from": first, "to": last, "step": step}


def results(formulas, **parts):
    run = Simulator().run(model(formulas, **parts))
    assert not [problem for problem in run.problems if problem.severity == "error"]
    return run.results


def summary(formula, given=None, **parts):
    return results({"x": formula} | (given or {}), **parts)["x"].summary()


def draws_of(formulas, *targets, **parts):
    return [sample.values for sample in Simulator().sample(model(formulas, **parts), targets).values()]


def error(formula, given=None, **parts):
    """The one error of a model in which `x` gets no figures and the rest still runs."""
    run = Simulator().run(model({"x": formula, "sound": "2"} | (given or {}), **parts))
    (problem,) = (problem for problem in run.problems if problem.severity == "error")
    assert "x" not in run.results
    assert run.blocked["x"] == problem.where
    assert run.results["sound"].summary().mean == 2
    return problem
