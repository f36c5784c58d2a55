"""Checks a measurement against its posterior predictive distribution: which rows surprise it, and what it misses."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.document.item_lookup_and_ids import item_named, stream_key
from histprob_desktop.document.model import Document
from histprob_desktop.engine.posterior_predictive import Predictive, Rows
from histprob_desktop.engine.result_types import Floats, cell_text
from histprob_desktop.language.number_formatting import (
    count_text,
    interval_text,
    is_percent,
    is_year,
    level_text,
    number_text,
    one_in,
)
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

MAX_LISTED = 100
_FALSE_ALARMS = 0.01
"""How often a sound model may set off each warning."""
_ROWS_SAMPLED = 200
_RAREST = 1e-6
_FEWEST_FOR_PATTERNS = 10


@dataclass(frozen=True)
class SurprisingRow:
    """Holds one row that lies outside its predictive interval."""

    row: int
    label: str
    observed: float
    low: float
    high: float
    tail: float
    """The predictive probability of a value at least this far out, on either side."""

    def texts(self, unit: str) -> list[str]:
        rarity = one_in(self.tail) if self.tail >= _RAREST else "under 1 in a million"
        counted = not (self.low % 1 or self.high % 1 or is_year(unit) or is_percent(unit))
        ends = f"{self.low:,.0f} to {self.high:,.0f}" if counted else interval_text(self.low, self.high, unit)
        return [self.label, number_text(self.observed, unit), ends, rarity]


@dataclass(frozen=True, eq=False)
class FitCheck:
    """Holds the outcome of the check, and what a chart of the fit needs."""

    predictive: Predictive
    interval: float
    title: str
    unit: str
    against: str
    """The formula along which the rows are laid out, or "" for their own order."""
    choices: tuple[str, ...]
    x: Floats
    """Its draws in each row."""
    outside: Rows
    surprises: tuple[SurprisingRow, ...]
    """The most surprising first, up to `MAX_LISTED`."""
    warnings: tuple[str, ...]

    @property
    def headline(self) -> str:
        count, level = len(self.predictive.rows), level_text(self.interval)
        if count == 1:
            return f"The measured value lies {'outside' if self.outside.size else 'within'} the {level} expected range."
        return (
            f"{count - len(self.outside):,} of {count_text(count, 'row')} lie within their {level} expected range, "
            f"where a sound model would have about {count * self.interval:,.0f}."
        )

    @property
    def warns(self) -> bool:
        return bool(self.warnings)

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.warnings])


def observation_index(document: Document, key: str) -> int:
    """Returns the position of the observation with this id."""
    keys = [stream_key(observation) for observation in document.observations]
    if normalise_name(key) not in keys:
        raise UserError("The observation that this figure shows is no longer in the project.")
    return keys.index(normalise_name(key))


def check_fit(
    document: Document, index: int, against: str | None, simulator: "Simulator", control: TaskContext
) -> FitCheck:
    """Checks one measurement. Without `against`, rows are laid out by the first column that the model uses."""
    observation, level = document.observations[index], document.settings.interval
    if observation.off:
        raise UserError("This observation is switched off.")
    if not observation.value.strip():
        raise UserError("A condition holds in every scenario that counts, so it has no fit to check.")
    predictive = Predictive(simulator, document, index, control)
    if not (rows := predictive.rows).size:
        raise UserError("This observation counts no rows. Loosen its condition.")
    choices, used = _columns(document, predictive, observation.value)
    if against is None:
        # The only column that a radiocarbon age uses is its error, which explains nothing.
        against = "" if observation.formula.startswith("radiocarbon_age(") else next(iter(used), "")
    cells = len(predictive.observed)
    x = predictive.draws_of(against) if against else np.arange(1.0, cells + 1)[:, None]
    below, above = predictive.tails()
    tails = np.minimum(2 * np.minimum(below, above), 1)
    order = np.argsort(tails, kind="stable")[: np.count_nonzero(tails < 1 - level)]
    listed = order[:MAX_LISTED]
    levels = [(1 - level) / 2, (1 + level) / 2]
    ends = np.quantile(predictive.replicates(rows[listed]), levels, axis=1).T.tolist() if listed.size else []
    label = partial(cell_text, predictive.axes)
    surprises = tuple(
        SurprisingRow(row, label(row) or "The value", float(np.median(predictive.observed[row])), low, high, tail)
        for row, (low, high), tail in zip(rows[listed].tolist(), ends, tails[listed].tolist(), strict=True)
    )
    scores = special.ndtri(np.clip((below + 1 - above) / 2, 1e-4, 1 - 1e-4))
    warnings = [_outlier_warning(surprises, len(rows)), _coverage_warning(len(order), len(rows), level)]
    negatives = len(rows) * predictive.cdf(-1e-300, rows[:: len(rows) // _ROWS_SAMPLED + 1]).mean()
    if predictive.observed[rows].min() >= 0 and negatives > -np.log(_FALSE_ALARMS):
        warnings.append("The model expects values below 0, and the data have none. Let them be out by a factor.")
    if against:
        warnings.append(_pattern_warning(scores, np.median(x[rows], axis=1), against))
    target = predictive.plan.target(observation.value)
    title = target.label or (observation.value if predictive.axes else observation.label)
    warned = tuple(filter(None, warnings))
    return FitCheck(predictive, level, title, target.unit, against, choices, x, rows[order], surprises, warned)


def _columns(document: Document, predictive: Predictive, value: str) -> tuple[tuple[str, ...], list[str]]:
    """Returns the formulas along which the rows can be laid out, and those of them that the model uses."""
    if len(predictive.axes) != 1:
        return (), []
    name = predictive.axes[0].name
    if (table := item_named(document.tables, name)) is None:
        return (name,), [name]
    named = set(predictive.plan.ancestors([predictive.name]))
    kinds = {f"{name}.{column.name}": column.type for column in table.columns if column.type != "text"}
    singles = {each: f"dated({each})" if kind == "date" else each for each, kind in kinds.items() if each != value}
    pairs = [f"dated({a}, {b})" for a, b in combinations([each for each in singles if each in named], 2)]
    used = [text for text in (*pairs, *(singles[each] for each in singles if each in named)) if _uses(predictive, text)]
    return tuple(dict.fromkeys([*used, *singles.values()])), used


def _uses(predictive: Predictive, text: str) -> bool:
    try:
        return predictive.uses(text)
    except UserError:
        return False


def _outlier_warning(surprises: tuple[SurprisingRow, ...], count: int) -> str:
    if not surprises or surprises[0].tail * count > _FALSE_ALARMS:
        return ""
    subject = "It is" if count == 1 else f"The value of {surprises[0].label} is"
    return f"{subject} further out than chance explains: check it for a slip, or for another unit."


def _coverage_warning(outside: int, count: int, level: float) -> str:
    if count < _FEWEST_FOR_PATTERNS or not outside or special.bdtrc(outside - 1, count, 1 - level) > _FALSE_ALARMS:
        return ""
    return "That leaves too many outside, so the data scatter more widely than the model allows."


def _pattern_warning(scores: Floats, x: Floats, against: str) -> str:
    """Tests the lag-1 autocorrelation of the rows' normal scores, in the order of `x`."""
    # Ties are shuffled, since a table that is sorted by the measured value would look like a pattern.
    order = np.lexsort((np.random.Generator(np.random.PCG64(0)).random(len(x)), x))
    errors = (scores - scores.mean())[order[np.isfinite(x[order])]]
    if len(errors) < _FEWEST_FOR_PATTERNS or not errors.any():
        return ""
    if special.ndtr(-(errors[1:] @ errors[:-1]) / (errors @ errors) * len(errors) ** 0.5) > _FALSE_ALARMS:
        return ""
    return (
        f"Rows that are close in {against} err in the same direction. The model misses a pattern there, or the rows "
        "are not independent, so its intervals are too narrow."
    )
