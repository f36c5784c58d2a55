"""Calibrates radiocarbon ages, and gives the age that a laboratory would measure for a calendar year.

Both use one normal likelihood, whose variance is the sum of the measurement's, the offset's and the curve's.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.beliefs import location_scale
from histprob_desktop.beliefs import scipy_special as special
from histprob_desktop.beliefs.array_helpers import Indices, floats, ignore_fp_errors, stack
from histprob_desktop.beliefs.calibration_curves import CURVES, FIRST_YEAR, LAST_YEAR, CalibrationCurve
from histprob_desktop.beliefs.distribution import Distribution, Floats
from histprob_desktop.beliefs.family import CallValues, FamilyParameter, ParameterValue, Violation
from histprob_desktop.beliefs.parameter_constraints import parameter_text
from histprob_desktop.beliefs.standard_forms import NORMAL
from histprob_desktop.language.number_formatting import list_text

CELLS = 512
"""A date's window is cut into this many equal cells, each of one or two years for an error of 25."""
_REACH = 9
"""A window holds every year whose age is within this many standard errors, and scores end here."""
_GUIDE_CELLS = 2048
_CHUNK = 128
_IN_CACHE = 1 << 16
COMBINATION_SOURCE = (
    "Ward, G. K., and S. R. Wilson (1978), “Procedures for comparing and combining radiocarbon age determinations: "
    "a critique”, Archaeometry 20 (1): 19–31"
)
DISAGREE = ' Check them, leave one out, or add disagreement="widen" to widen the error to cover their scatter.'


def _log_likelihood(curve: CalibrationCurve, year: Floats, age: Floats, variance: Floats) -> Floats:
    expected, error = curve.at(year)
    total = variance + error * error
    return -((age - expected) ** 2 / total + np.log(total)) / 2


@cache
def _envelopes(curve: CalibrationCurve) -> tuple[Floats, Floats]:
    """Returns, negated so that both rise, the least age up to each year and the greatest from it on."""
    age, error = curve.annual
    return -np.minimum.accumulate(age - _REACH * error), -np.maximum.accumulate((age + _REACH * error)[::-1])[::-1]


def _window(curve: CalibrationCurve, age: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Returns the first and the last year that matter. A safe bracket is narrowed to where the likelihood lives."""
    least, greatest = _envelopes(curve)
    margin = _REACH * np.sqrt(variance)
    first = FIRST_YEAR + np.maximum(least.searchsorted(-age - margin) - 1, 0)
    last = np.minimum(FIRST_YEAR + greatest.searchsorted(margin - age), LAST_YEAR)
    step = (last - first) / CELLS
    heights = _log_likelihood(curve, first + step * np.arange(CELLS + 1), age, variance)
    alive = heights > heights.max(axis=1, keepdims=True) - _REACH**2 / 2
    before, after = (np.maximum(side.argmax(axis=1, keepdims=True) - 1, 0) for side in (alive, alive[:, ::-1]))
    return np.floor(first + step * before), np.ceil(last - step * after).clip(max=LAST_YEAR)


class _ScoreTable:
    """Holds one row for each distinct measurement: the normal score at each edge of its window's cells."""

    def __init__(self, curve: CalibrationCurve, age: Floats, variance: Floats) -> None:
        self.first, self.last, self.log_total, self.mode = np.empty((4, len(age)))
        self.scores = np.empty((len(age), CELLS + 1))
        for start in range(0, len(age), _CHUNK):
            rows = slice(start, start + _CHUNK)
            self._fill(rows, curve, age[rows, None], variance[rows, None])
        self.step = (self.last - self.first) / CELLS

    def _fill(self, rows: slice, curve: CalibrationCurve, age: Floats, variance: Floats) -> None:
        first, last = _window(curve, age, variance)
        step = (last - first) / CELLS
        mass = np.exp(_log_likelihood(curve, first + step * (np.arange(CELLS) + 0.5), age, variance))
        total = mass.sum(axis=1, keepdims=True)
        # Each tail is summed from its own end, which keeps its relative precision.
        below, above = mass[:, :-1].cumsum(axis=1), mass[:, :0:-1].cumsum(axis=1)[:, ::-1]
        inner = np.copysign(special.ndtri(np.minimum(below, above) / total), below - above)
        scores = self.scores[rows]
        scores[:, 0], scores[:, 1:-1], scores[:, -1] = -_REACH, inner.clip(-_REACH, _REACH), _REACH
        np.maximum.accumulate(scores, axis=1, out=scores)
        self.first[rows], self.last[rows], self.log_total[rows] = first[:, 0], last[:, 0], np.log(total * step)[:, 0]
        self.mode[rows] = (first + step * (mass.argmax(axis=1, keepdims=True) + 0.5))[:, 0]

    @cached_property
    def _guide(self) -> NDArray[np.int16]:
        """Returns, for each row and each of many even steps of the score, the cell in which that step starts."""
        guide = np.zeros((len(self.scores), _GUIDE_CELLS + 1), np.int16)
        for row, scores in zip(guide, self.scores, strict=True):
            row[1:] = np.bincount(_guide_cell(scores[1:-1]), minlength=_GUIDE_CELLS + 1)[:-1].cumsum()
        return guide

    def years(self, row: Indices, z: Floats) -> Floats:
        """Returns the year at each score, by a guide table (Chen and Asau 1974) and bisection where that misses."""
        row, z = np.atleast_1d(row, z.clip(-_REACH + 1e-9, _REACH - 1e-9))
        scores, origin = self.scores.ravel(), row * (CELLS + 1)
        key = _guide_cell(z) + row * (_GUIDE_CELLS + 1)
        edge = self._guide.take(key, mode="clip") + origin
        edge += scores[1:].take(edge) < z
        high = scores[1:].take(edge)
        if (missed := np.flatnonzero(high < z)).size:
            target = np.broadcast_to(z, edge.shape).flat[missed]
            short = edge.take(missed)
            enough = self._guide.take(key.take(missed) + 1) + short // (CELLS + 1) * (CELLS + 1)
            for _ in range(int((enough - short).max()).bit_length()):
                middle = (short + enough + 1) >> 1
                passed = scores.take(middle) < target
                short, enough = np.where(passed, middle, short), np.where(passed, enough, middle - 1)
            edge.put(missed, short)
            high.put(missed, scores.take(short + 1))
        low = scores.take(edge)
        year = (z - low) / (high - low)
        year += edge - origin
        year *= self.step[row]
        year += self.first[row]
        return year


def _guide_cell(z: Floats) -> Indices:
    return ((z + _REACH) * (_GUIDE_CELLS / (2 * _REACH))).astype(np.intp)


@lru_cache(maxsize=4)
def _score_table(curve: CalibrationCurve, measurements: bytes) -> tuple[_ScoreTable, Indices]:
    """Returns the table and each measurement's row in it. A column with empty cells asks again for every block."""
    distinct, rows = np.unique(np.frombuffer(measurements, complex), return_inverse=True)
    return _ScoreTable(curve, distinct.real, distinct.imag), rows


class CalibratedDate(Distribution):
    """Represents the calendar year of a sample, given its radiocarbon age and a flat prior on the year."""

    def __init__(self, age: Floats, error: Floats, curve: str, offset: Floats, offset_error: Floats) -> None:
        self.curve, self.error, self.offset = CURVES[curve], error, offset
        self.age, self.variance = np.broadcast_arrays(age - offset, error**2 + offset_error**2)
        self._table, rows = _score_table(self.curve, (self.age + 1j * self.variance).tobytes())
        self._row = rows.reshape(self.age.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._row.shape

    def support(self) -> tuple[Floats, Floats]:
        return self._table.first[self._row], self._table.last[self._row]

    def quantile(self, u: Floats) -> Floats:
        return self._years(floats(u), NORMAL.quantile)

    def at_score(self, z: Floats) -> Floats:
        return self._years(floats(z), floats)

    @ignore_fp_errors
    def _years(self, level: Floats, to_score: Callable[[Floats], Floats]) -> Floats:
        if level.size <= _IN_CACHE or self.shape != (*level.shape[:-1], 1):
            years = self._table.years(self._row, to_score(level))
            return years if self.shape or level.ndim else years[0]
        # A few rows at a time, so that their part of the table stays in the processor's cache.
        rows, levels = self._row.reshape(-1, 1), level.reshape(-1, level.shape[-1])
        years, step = np.empty(levels.shape), max(1, _IN_CACHE // levels.shape[1])
        for some in (slice(start, start + step) for start in range(0, len(rows), step)):
            years[some] = self._table.years(rows[some], to_score(levels[some]))
        return years.reshape(level.shape)

    @ignore_fp_errors
    def score(self, x: Floats) -> Floats:
        (first, last), scores = self.support(), self._table.scores.ravel()
        place = (x - first) / self._table.step[self._row]
        cell = np.floor(place).clip(0, CELLS - 1)
        edge = cell.astype(np.intp) + self._row * (CELLS + 1)
        low, high = scores.take(edge, mode="clip"), scores[1:].take(edge, mode="clip")
        return np.where(x <= first, -inf, np.where(x >= last, inf, low + (place - cell) * (high - low)))

    def cdf(self, x: Floats) -> Floats:
        return special.ndtr(self.score(x))

    def survival(self, x: Floats) -> Floats:
        return special.ndtr(-self.score(x))

    @ignore_fp_errors
    def log_density(self, x: Floats) -> Floats:
        first, last = self.support()
        inside = _log_likelihood(self.curve, x, self.age, self.variance) - self._table.log_total[self._row]
        return np.where((x < first) | (x > last), -inf, inside)

    def most_likely(self) -> Floats:
        return self._table.mode[self._row]


class Combination(NamedTuple):
    """Holds the weighted mean of one sample's ages, and Ward and Wilson's (1978) test of their agreement."""

    age: Floats
    error: Floats
    statistic: Floats
    """T, which is chi-squared if the measurements agree."""
    freedom: int

    @property
    def limit(self) -> float:
        """Returns the T that measurements which agree pass 1 time in 20."""
        return float(special.chdtri(self.freedom, 0.05))

    @property
    def widened_error(self) -> Floats:
        """Returns the error, scaled by the Birge ratio if the test fails."""
        return self.error * np.where(self.statistic > self.limit, np.sqrt(self.statistic / self.freedom), 1)


def combine(ages: Sequence[Floats], errors: Sequence[Floats]) -> Combination:
    values, sds = np.split(stack([*ages, *errors]), 2)
    total = (sds**-2).sum(axis=0)
    mean = (values / sds**2).sum(axis=0) / total
    return Combination(mean, total**-0.5, (((values - mean) / sds) ** 2).sum(axis=0), len(ages) - 1)


class CombinedDate(CalibratedDate):
    """Represents the calendar year of a sample that was measured several times."""

    def __init__(
        self,
        ages: Sequence[Floats],
        errors: Sequence[Floats],
        curve: str,
        offset: Floats,
        offset_error: Floats,
        disagreement: str,
    ) -> None:
        self.test = combine(ages, errors)
        super().__init__(self.test.age, self.test.widened_error, curve, offset, offset_error)


def measured_age(year: Floats, error: Floats, curve: str, offset: Floats, offset_error: Floats) -> Distribution:
    """Returns the distribution of the age that a laboratory would measure for a sample from `year`."""
    age, curve_error = CURVES[curve].at(year)
    return location_scale.normal(age + offset, np.sqrt(curve_error * curve_error + (error**2 + offset_error**2)))


def date_words(shown: Mapping[str, str]) -> str:
    count = sum(slot.startswith("key.") for slot in shown)
    ages = [f"{shown[f'key.{i}']} ± {shown[f'value.{i}']}" for i in range(count)]
    measured = f"radiocarbon ages of {list_text(ages)} BP, combined and" if ages else ""
    offset = f" and an offset of {shown.get('offset', 0)} ± {shown.get('offset_error', 0)}"
    calibration = f"calibrated with {shown['curve']}{offset if shown.keys() & {'offset', 'offset_error'} else ''}"
    return f"{measured or 'a radiocarbon age of {age} ± {error} BP,'.format_map(shown)} {calibration}"


def age_on_curve(terms: CallValues) -> Iterator[Violation]:
    """Refuses an age whose calibration the end of the curve would cut short.

    After 1950, bomb tests put atmospheric ages far below 0, so there only an age below the whole curve is refused.
    """
    curve = CURVES[terms.choices["curve"]]
    ages, errors = curve.annual
    offset, offset_error = (terms.named[name].value for name in ("offset", "offset_error"))
    if terms.pairs:
        test = _combination(terms)
        age, error = ParameterValue(FamilyParameter("", "Combined age"), test.age.round()), test.widened_error
    else:
        age, error = terms.named["age"], terms.named["error"].value
    corrected, variance = age.value - offset, error**2 + offset_error**2
    named = f"In {terms.family}, {parameter_text(age)}" + (" less its offset" if offset.any() else "")
    yield (
        corrected + 3 * np.sqrt(variance + errors[0] ** 2) > ages[0],
        f"{named} is near or past the old end of {curve.label}, {ages[0]:,.0f} BP, so it cannot be calibrated. "
        "Check the age and its error, or state the date as a belief of another shape.",
    )
    yield (
        corrected < ages.min() + (0 if curve.atmospheric else 2 * np.sqrt(variance + errors[-1] ** 2)),
        f"{named} is near or past the young end of {curve.label}, {ages.min():,.0f} BP, so the sample may be later "
        "than 1950. Check the age and the curve, or state the date as a belief of another shape.",
    )


def _combination(terms: CallValues) -> Combination:
    return combine([age.value for age, _ in terms.pairs], [error.value for _, error in terms.pairs if error])


def ages_agree(terms: CallValues) -> Iterator[Violation]:
    if len(terms.pairs) < 2:
        yield np.asarray(True), "Combining needs two measurements or more. For one, write radiocarbon(age, error)."
        return
    for _, error in terms.pairs:
        if error:
            yield error.value < 1, f"In {terms.family}, {parameter_text(error)} cannot be below 1. Give it in years."
    test = _combination(terms)
    if terms.choices["disagreement"] == "refuse" and np.all(np.isfinite(test.statistic)):
        found = "" if np.ndim(test.statistic) else f" is {test.statistic:.1f}, which"
        yield (
            test.statistic > test.limit,
            f"The ages differ too much to be of one sample: Ward and Wilson's T{found} is above {test.limit:.1f}, "
            f"its limit at 5%.{DISAGREE}",
        )


def year_on_curve(terms: CallValues) -> Iterator[Violation]:
    year = terms.named["year"]
    yield (
        (year.value < FIRST_YEAR) | (year.value > LAST_YEAR),
        f"In radiocarbon_age, {parameter_text(year)} lies outside the calibration curve, which runs from 55,000 cal BP "
        "to 1950 CE. Keep it within those, as in truncate(..., max=1950 CE).",
    )
