"""Writes a regression of one column on others, or with no predictors a model of the column alone."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from histprob_desktop.analysis.learning.model_draft import Draft, rough, rounded, wide_lognormal, written
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.engine.posterior_predictive import prior_draws
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.number_formatting import count_text, is_percent, is_year, list_text, number_text
from histprob_desktop.language.tokens import group_text
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

Shape = Literal["straight", "exponential", "power", "step", "bend"]
Noise = Literal["amount", "factor", "count", "positive count", "yes or no"]

_WIDTH = 3
"""A starting belief's standard deviation, in ranges of the data."""


@dataclass(frozen=True)
class Predictor:
    """Names a column or a row's date, and the value for which to predict. An empty `case` stands for a central one."""

    formula: str
    name: str
    case: str = ""


@dataclass(frozen=True)
class RegressionSpec:
    """Says what to fit. `noise` of None is chosen from the data. The shape applies to the first predictor."""

    name: str
    table: str
    column: str
    predictors: tuple[Predictor, ...] = ()
    shape: Shape = "straight"
    noise: Noise | None = None
    where: str = ""


@dataclass(frozen=True, eq=False)
class _Column:
    formula: str
    title: str
    unit: str
    draws: Floats
    """(rows that count, draws)"""

    @cached_property
    def values(self) -> Floats:
        return np.median(self.draws, axis=1)

    def blur(self, logged: bool = False) -> float:
        """Returns the uncertainty of the median cell, as a share of the spread between the rows."""
        draws = np.log(np.maximum(self.draws, 1e-300)) if logged else self.draws
        return float(np.median(draws.std(axis=1)) / np.median(draws, axis=1).std())

    @property
    def reach(self) -> float:
        return float(np.ptp(self.values))

    @property
    def centre(self) -> float:
        return rounded(float(self.values.mean()), self.reach)


class RegressionDraft(Draft):
    """Adds the starting beliefs, the measurement of every row, and the prediction for a new case."""

    def __init__(self, document: Document, spec: RegressionSpec, simulator: "Simulator", control: TaskContext) -> None:
        super().__init__(document, spec.name)
        self._spec, self._simulator, self._control = spec, simulator, control
        where = self._read(edits.unobserved(document), control)
        self.noise: Noise = spec.noise or self._likely_noise()
        self._check()
        y, shape = self._y, spec.shape if spec.predictors else "step"
        self._logged = shape in ("exponential", "power") or (shape != "straight" and self.noise != "amount")
        """Whether the terms add on the scale of logarithms."""
        self.cases: list[str] = []
        """The value of each predictor for the new case."""
        trend = self._add_trend() if spec.predictors else self._add_level()
        self._scatter = self._add_scatter()
        against = f" against {list_text([each.name for each in spec.predictors])}" * bool(spec.predictors)
        rows = trend.format(*(x.formula for x in self._xs))
        key = self.observe(f"{y.title}{against}", self._distribution(rows), y.formula, where)
        self.figure = Figure(kind="fit", targets=tuple(x.formula for x in self._xs[:1]), options={"observation": key})
        self._add_prediction(trend)

    def _read(self, stated: Document, control: TaskContext) -> str:
        """Reads the rows that count, and returns the condition that picks them."""
        spec, plan = self._spec, self._simulator.plan(stated)
        formulas = [f"{spec.table}.{spec.column}", *(each.formula for each in spec.predictors)]
        if len(set(formulas)) < len(formulas):
            raise UserError("A column is chosen twice. Choose a different one in each place.")
        draws = [prior_draws(self._simulator, stated, text, control) for text in formulas]
        values = [np.median(each, axis=1) for each in draws]
        kept, tests = np.ones(len(values[0]), bool), []
        if condition := spec.where.strip():
            if [axis.name for axis in plan.axes_of(condition)] != [spec.table] and plan.target(condition):
                raise UserError(f"“{condition}” does not pick rows. Compare a column, as in {formulas[0]} > 0.")
            kept = prior_draws(self._simulator, stated, condition, control)[:, 0] > 0
        self.left_out = int(np.count_nonzero(kept & np.isnan(values).any(axis=0)))
        """The rows that meet the condition but have an empty cell."""
        for text, column in zip(formulas, values, strict=True):
            tests += [f"known({text})"] * bool(np.isnan(column[kept]).any())
        self._rows = np.flatnonzero(kept & ~np.isnan(values).any(axis=0))
        names = [spec.column, *(each.name for each in spec.predictors)]
        self._y, *self._xs = (
            _Column(
                text, target.label or name, "year" if text.startswith("dated(") else target.unit, column[self._rows]
            )
            for text, name, column, target in zip(formulas, names, draws, map(plan.target, formulas), strict=True)
        )
        return " and ".join(tests + [f"({condition})" if tests else condition] * bool(condition))

    def _likely_noise(self) -> Noise:
        y, spec = self._y.values, self._spec
        if not spec.predictors and y.size and set(y.tolist()) <= {0, 1}:
            return "yes or no"
        if y.size and (y % 1 == 0).all() and y.min() >= 0 and y.min() <= (0 if spec.predictors else 3):
            return "positive count" if y.min() else "count"
        straight = spec.predictors and spec.shape == "straight"
        return "factor" if (y > 0).all() and not straight and not is_year(self._y.unit) else "amount"

    def _check(self) -> None:
        spec, y = self._spec, self._y
        needed = 2 + len(spec.predictors) + (2 if spec.shape in ("step", "bend") else bool(spec.predictors))
        if len(y.values) < needed:
            raise UserError(f"This needs at least {needed} rows with values, and there are {len(y.values)}.")
        for column in (*self._xs, *[y] * (self.noise in ("amount", "factor") or bool(self._xs))):
            if not column.reach:
                raise UserError(f"{column.formula} is the same in every row, so nothing can be learnt from it.")
        whole, other = y.values % 1 == 0, "Choose another kind of value, or leave such rows out."
        match self.noise:
            case "factor":
                self._require(y, y.values > 0, f"Only values above 0 can be out by a factor. {other}")
            case "count" | "positive count":
                least = int(self.noise != "count")
                self._require(y, whole & (y.values >= least), f"A count is a whole number from {least} up. {other}")
            case "yes or no":
                self._require(y, np.isin(y.values, (0, 1)), f"Yes and no are written 1 and 0. {other}")
        if spec.predictors and spec.shape in ("exponential", "power") and y.values.mean() <= 0:
            raise UserError(f"This shape stays above 0, and {y.formula} does not. Choose a straight line.")
        if spec.predictors and spec.shape == "power":
            self._require(
                self._xs[0], self._xs[0].values > 0, "A power law needs values above 0. Choose another shape."
            )
        design = np.array([(x.values - x.values.mean()) / x.reach for x in self._xs])
        if len(design) > 1 and np.linalg.matrix_rank(design, 1e-9) < len(design):
            raise UserError("One of these columns follows from the others, so their effects cannot be told apart.")

    def _require(self, column: _Column, holds: np.ndarray, message: str) -> None:
        if not holds.all():
            at = int(holds.argmin())
            raise UserError(
                f"{column.formula} is {number_text(column.values[at])} in row {self._rows[at] + 1}. {message}"
            )

    @property
    def _log_reach(self) -> float:
        positive = self._y.values[self._y.values > 0]
        return float(np.clip(np.ptp(np.log(positive)) if positive.size else 0, 1, 12))

    def _level(self, part: str, label: str) -> str:
        y = self._y
        if self._logged or self.noise != "amount":
            centre = np.exp(np.log(y.values).mean()) if self.noise == "factor" else y.values.mean() or 1 / len(y.values)
            prior = wide_lognormal(float(centre), 10 * math.exp(self._log_reach), y.unit)
        else:
            prior = f"normal({written(y.centre, y.unit)}, {rough(_WIDTH * y.reach, '%' * is_percent(y.unit))})"
        return self.add_prior(part, prior, label, y.unit)

    def _slope(self, part: str, x: _Column, when: str = "") -> str:
        per = "a year" if is_year(x.unit) else f"for each unit of {x.title}"
        if self._logged:
            prior = f"normal(0, {rough(_WIDTH * self._log_reach / x.reach, '%')})"
            return self.add_prior(part, prior, f"Growth {per}{when}", "%")
        prior = f"normal(0, {rough(_WIDTH * (self._y.reach or 1) / x.reach)})"
        return self.add_prior(part, prior, f"Change {per}{when}")

    def _add_level(self) -> str:
        if self.noise == "yes or no":
            return self.add_prior("share", "uniform(0%, 100%)", "Share of all cases", "%")
        part, label = {
            "factor": ("typical", "Typical (median) value"),
            "positive count": ("rate", "Average if counts of 0 were possible"),
        }.get(self.noise, ("average", "Average of all cases"))
        level = self._level(part, label)
        return f"ln({level})" if self._logged else level

    def _add_trend(self) -> str:
        """Returns the trend, or its logarithm, with a place such as {0} for each predictor."""
        x, shape = self._xs[0], self._spec.shape
        scaled, at = "ln({})" if self._logged else "{}", written(x.centre, x.unit)
        if shape in ("step", "bend"):
            ends = (written(float(end), x.unit, digits=7) for end in (x.values.min(), x.values.max()))
            label = "Date of the change" if is_year(x.unit) else f"{x.title} at the change"
            change = self.add_prior("change", f"uniform({', '.join(ends)})", label, x.unit)
        if shape == "step":
            levels = (self._level(side, f"Level {side} the change") for side in ("before", "after"))
            terms = [scaled.format(f"if({{0}} < {change}, {', '.join(levels)})")]
        elif shape == "bend":
            terms = [scaled.format(self._level("level", "Level at the change"))]
            for side, function in (("before", "min"), ("after", "max")):
                terms.append(f"{self._slope(side, x, f' {side} the change')} * {function}({{0}} - {change}, 0)")
        elif shape == "power":
            logs = np.log(x.values)
            at = rough(float(np.exp(logs.mean())), "%" * is_percent(x.unit))
            level = self._level("level", f"Level where {x.title} is {at}")
            power = self.add_prior("power", f"normal(0, {rough(_WIDTH * self._log_reach / np.ptp(logs))})", "Power")
            terms = [f"ln({level})", f"{power} * ln({{0}} / {at})"]
        else:
            level = self._level("level", f"Level in {at}" if is_year(x.unit) else f"Level where {x.title} is {at}")
            slope = self._slope("growth" if self._logged else "slope", x)
            terms = [scaled.format(level), f"{slope} * {_centred(x, 0)}"]
        for number, (other, predictor) in enumerate(zip(self._xs[1:], self._spec.predictors[1:], strict=True), 1):
            terms.append(f"{self._slope(f'per_{predictor.name}', other)} * {_centred(other, number)}")
        return " + ".join(terms)

    def _add_scatter(self) -> str:
        y = self._y
        if self.noise == "yes or no":
            return ""
        if self.noise not in ("amount", "factor"):
            label = "Evenness of the counts (low if they cluster)"
            return self.add_prior("evenness", "loguniform(0.05, 1000)", label, reported=False)
        by_factor = self.noise == "factor"
        spread, unit = float(np.std(np.log(y.values) if by_factor else y.values)), "%" if by_factor else y.unit
        unit = "years" if is_year(unit) else unit
        # On logarithms, a larger scatter would overflow in the scenarios before the data.
        most = min(10 * spread, max(3, 2 * spread)) if by_factor else 10 * spread
        # A scatter well below the cells' own uncertainty cannot be told from 0, and makes a funnel for the sampler.
        blur = min(max([y.blur(by_factor), *(x.blur() for x in self._xs[:1])]), 1)
        prior = f"loguniform({rough(spread * max(blur / 5, 0.001), unit)}, {rough(most, unit)})"
        return self.add_prior("scatter", prior, "Scatter of single cases", unit)

    def _expected(self, trend: str) -> str:
        if self._logged:
            first, _, rest = trend.partition(" + ")
            return first.removeprefix("ln(")[:-1] + f" * exp({rest})" * bool(rest)
        if self.noise == "amount":
            return trend
        # Counts and factors need a straight line to stay above 0.
        floor = float(self._y.values[self._y.values > 0].min()) / 1000
        return f"max({trend}, {rough(floor, '%' * is_percent(self._y.unit))})"

    def _distribution(self, trend: str, each: str = "", expected: str = "") -> str:
        if self.noise == "yes or no":
            return f"chance({trend})"
        if self.noise == "factor":
            mu = trend if self._logged and not expected else f"ln({expected or self._expected(trend)})"
            return f"lognormal(mu={mu}, sigma={self._scatter}{each})"
        arguments = f"{expected or self._expected(trend)}, {self._scatter}"
        if self.noise == "positive count":
            return f"truncate(negative_binomial({arguments}), min=1{each})"
        return f"{'normal' if self.noise == 'amount' else 'negative_binomial'}({arguments}{each})"

    def _add_prediction(self, trend: str) -> None:
        y, rows = self._y, count_text(len(self._rows), "row")
        self.note = f"From {rows}."
        self.note += f" Left out for an empty cell: {count_text(self.left_out, 'row')}." * bool(self.left_out)
        if any(each.value == y.formula for each in self.document.applied_observations[:-1]):
            self.note += f" Another observation already uses {y.formula}. Untick one, or the rows may count twice."
        if self._xs:
            names: list[str] = []
            for x, predictor in zip(self._xs, self._spec.predictors, strict=True):
                central = rough(float(np.median(x.values)), x.unit) if self._spec.shape == "power" and not names else ""
                self.cases.append(predictor.case.strip() or central or written(x.centre, x.unit))
                names.append(self.add(f"for_{predictor.name}", self.cases[-1], f"{x.title} for the prediction", x.unit))
                if predictor.case.strip() and self._lies_beyond(x, names[-1]):
                    self.note += f" {self.cases[-1]} lies beyond the data, so that prediction rests on the shape alone."
            expected = self.add("trend", self._expected(trend.format(*names)), f"{y.title}: the trend", y.unit)
            axes = [axis.name for axis in self._simulator.plan(edits.unobserved(self.document)).axes_of(expected)]
            each = f", each={group_text(axes)}" if axes else ""
            formula = self._distribution(trend, each, expected)
        else:
            formula = self._distribution(trend)
            self._add_average()
        self.add("", formula, f"{y.title}: a new case", "" if self.noise == "yes or no" else y.unit)
        self.reported.append(self.name)

    def _lies_beyond(self, x: _Column, case: str) -> bool:
        try:
            values = np.median(prior_draws(self._simulator, edits.unobserved(self.document), case, self._control), 1)
        except UserError:
            # The preview gives the problem, with its place.
            return False
        return bool(values.min() < x.values.min() or values.max() > x.values.max())

    def _add_average(self) -> None:
        level, scatter = self.reported[0], self._scatter
        formula = {
            "factor": f"{level} * exp({scatter} ^ 2 / 2)",
            "positive count": f"{level} / (1 - (1 + {level} / {scatter}) ^ (-{scatter}))",
        }.get(self.noise)
        if formula:
            average = self.add("average", formula, "Average of all cases", self._y.unit)
            self.reported = [average, *self.reported * (self.noise == "factor")]
        self.note += f" For a total, multiply by {self.reported[0]}: {self.name} is one case, and varies far more."


def _centred(x: _Column, number: int) -> str:
    place, centre = f"{{{number}}}", x.centre
    if centre > 0 or is_year(x.unit):
        return f"({place} - {written(centre, x.unit)})"
    return f"({place} + {written(-centre, x.unit)})" if centre else place
