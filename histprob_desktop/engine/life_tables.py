"""Computes model life tables and the stable populations that go with them.

The tables follow Coale, Demeny and Vaughan, Regional Model Life Tables and Stable Populations, 2nd ed. (1983). Every
function broadcasts its arguments, and gives NaN where one is out of range. `table` comes from `table_number`.
"""

import tomllib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from histprob_desktop.engine.result_types import Floats
from histprob_desktop.resource_paths import RESOURCES

REGIONS = ("west", "north", "east", "south")
SEXES = ("female", "male", "both")
LOWEST_E0, HIGHEST_E0 = 15, 80
FASTEST_GROWTH = 0.1
OLDEST = 120
AGES = np.array([0, 1, *range(5, OLDEST + 1, 5)], dtype=float)
"""The edges of the age groups."""

_WIDTHS = np.diff(AGES)
_SHARE_OF_BIRTHS = np.array([100 / 205, 105 / 205, 1])
_STEP = 0.125
_LEVELS = np.arange(LOWEST_E0, HIGHEST_E0 + 2 * _STEP, _STEP)


def table_number(region: Any, sex: Any) -> Any:
    """Returns the number of a table, from the indices of its region and sex."""
    return region * len(SEXES) + sex


def survivors(age: ArrayLike, e0: ArrayLike, table: ArrayLike) -> Floats:
    """Returns l(x), the share of those born who are alive at an exact age."""
    (group, part), level = _age_group(age), _Level(e0, table)
    alive, deaths, shape = (level.read(column, group) for column in _columns())
    return alive - deaths * part**shape


def years_left(age: ArrayLike, e0: ArrayLike, table: ArrayLike) -> Floats:
    """Returns e(x), the mean years still to be lived by those alive at an exact age."""
    return _StablePopulation(e0, 0.0, table).older_than(age) / survivors(age, e0, table)


def age_share(
    start: ArrayLike, end: ArrayLike, e0: ArrayLike, growth: ArrayLike, table: ArrayLike, *, of_both: bool = False
) -> Floats:
    """Returns the share of a stable population between two exact ages. With `of_both`, it is of both sexes."""
    people = _StablePopulation(e0, growth, table)
    within = np.where(np.less_equal(start, end), people.older_than(start) - people.older_than(end), np.nan)
    if not of_both:
        return within / people.total
    region, sex = np.divmod(np.nan_to_num(table).astype(np.intp), len(SEXES))
    everyone = _StablePopulation(e0, growth, table_number(_compact(region), SEXES.index("both")))
    return within * (_SHARE_OF_BIRTHS[sex] / everyone.total)


def _compact(values: NDArray) -> NDArray:
    return values.flat[0] if values.size and (values == values.flat[0]).all() else values


def _age_group(age: ArrayLike) -> tuple[NDArray[np.intp], Floats]:
    """Returns the group that each age is in, and how far through it."""
    age = np.minimum(age, OLDEST)
    group = np.clip(np.searchsorted(AGES, age, side="right") - 1, 0, len(_WIDTHS) - 1)
    return group, np.where(age >= 0, (age - AGES[group]) / _WIDTHS[group], np.nan)


class _Level:
    """Reads the tables at a life expectancy, between the two nearest that were worked out."""

    def __init__(self, e0: ArrayLike, table: ArrayLike) -> None:
        e0, table = np.asarray(e0, dtype=float), np.asarray(table, dtype=float)
        valid = (e0 >= LOWEST_E0) & (e0 <= HIGHEST_E0) & (table >= 0)
        position = np.where(valid, (e0 - LOWEST_E0) / _STEP + table * len(_LEVELS), 0)
        self._row = position.astype(np.intp)
        self._beyond = np.where(valid, position - self._row, np.nan)

    def read(self, column: Floats, group: Any) -> Floats:
        lower = column[group, self._row]
        return lower + (column[group, self._row + 1] - lower) * self._beyond


class _StablePopulation:
    """Holds the people alive per yearly birth: the integral of l(x) exp(-r x) (Lotka's stable age distribution)."""

    def __init__(self, e0: ArrayLike, growth: ArrayLike, table: ArrayLike) -> None:
        self._level = _Level(e0, table)
        self._growth = np.where(np.abs(growth) <= FASTEST_GROWTH, growth, np.nan)
        shape = np.broadcast_shapes(np.shape(e0), np.shape(growth), np.shape(table))
        self._older = np.zeros((len(AGES), *shape))
        years, mean_ages = _whole_groups()
        for group in reversed(range(len(_WIDTHS))):
            lived, mean_age = self._level.read(years, group), self._level.read(mean_ages, group)
            self._older[group] = self._older[group + 1] + self._discounted(lived, mean_age, _WIDTHS[group])
        self.total = self._older[0]

    def _discounted(self, years: Floats, mean_age: Floats, width: ArrayLike) -> Floats:
        # The second term allows for the spread of ages about their mean.
        return years * np.exp(self._growth * (self._growth * np.square(width) / 24 - mean_age))

    def older_than(self, age: ArrayLike) -> Floats:
        group, part = _age_group(age)
        group, part = group + (part == 1), np.where(part == 1, 0, part)
        older = self._older.take(group * self.total.size + np.arange(self.total.size).reshape(self.total.shape))
        if not part.any():
            return older + 0 * self.total
        group = np.minimum(group, len(_WIDTHS) - 1)
        alive, deaths, shape = (self._level.read(column, group) for column in _columns())
        years, mean_age = _years_lived(alive, deaths, shape, group, part)
        return np.maximum(older - self._discounted(years, mean_age, _WIDTHS[group] * part), 0)


def _years_lived(alive: Floats, deaths: Floats, shape: Floats, group: NDArray, part: Any) -> tuple[Floats, Floats]:
    """Returns the years lived in the first `part` of an age group, and the mean age at which they are lived."""
    dead, length = deaths * part**shape, _WIDTHS[group] * part
    mean_alive = alive - dead / (shape + 1)
    return length * mean_alive, AGES[group] + length * (alive / 2 - dead / (shape + 2)) / mean_alive


@cache
def _whole_groups() -> tuple[Floats, Floats]:
    return _years_lived(*_columns(), np.arange(len(_WIDTHS))[:, None], 1.0)


@cache
def _columns() -> tuple[Floats, Floats, Floats]:
    """Returns, by age group and then by table and level, those alive at its start, their deaths, and a power k.

    A share t^k of the group's deaths falls in the first share t of it, which gives the table's years lived.
    """
    coefficients, tables = tomllib.loads((RESOURCES / "coale-demeny.toml").read_text("utf-8")), []
    for region in REGIONS:
        female, male = (_at_levels(coefficients[region][sex]) for sex in SEXES[:2])
        tables += [female, male, _SHARE_OF_BIRTHS[0] * female + _SHARE_OF_BIRTHS[1] * male]
    alive, years = np.concatenate(tables, axis=-1)
    deaths = -np.diff(alive, axis=0, append=0)
    timing = (years / _WIDTHS[:, None] - (alive - deaths)) / deaths
    return alive, deaths, timing / (1 - timing)


def _at_levels(coefficients: dict[str, Any]) -> Floats:
    """Returns the life tables whose life expectancies at birth are `_LEVELS`."""
    e10 = np.linspace(5, 95, 901)
    expectancy = _life_tables(coefficients, e10)[1].sum(axis=0)
    return _life_tables(coefficients, np.interp(_LEVELS, expectancy, e10))


def _life_tables(coefficients: dict[str, Any], e10: Floats) -> Floats:
    """Returns l(x) and the years lived, by age group, for each value of the index e10."""
    a, b, log_a, log_b = np.array(coefficients["regressions"]).T[..., None]
    linear, curved = a + b * e10, 10 ** (log_a + log_b * e10 - 4)
    # The line holds before the two regressions first cross, their mean until they cross again, and then the curve.
    steeper = b / (log_b * np.log(10)) >= curved
    dying = np.where(linear > curved, (linear + curved) / 2, np.where(steeper, curved, linear)).clip(max=0.99)
    alive = np.cumprod(np.vstack([np.ones_like(e10), 1 - dying]), axis=0)
    lived_by_dead = np.tile(np.array([0, 0, 2.25, *[2.6] * 13, 2.5])[:, None], len(e10))
    for group, name in enumerate(("infant", "child")):
        lived_by_dead[group] = coefficients[name][0] + coefficients[name][1] * np.minimum(dying[0], 0.1)
    years = _WIDTHS[: len(dying), None] * alive[1:] + lived_by_dead * alive[:-1] * dying
    # From 80 on, the death rate follows Gompertz's law through its values at 77.5 and 105.
    rate = alive[-2] * dying[-1] / years[-1]
    ageing = np.log((coefficients["oldest"][0] + coefficients["oldest"][1] * dying[-1]) / rate) / 27.5
    past_80 = (np.arange(0, OLDEST - 80, 5)[:, None] + np.linspace(0, 5, 26))[..., None]
    old = alive[-1] * np.exp(-rate * np.exp(2.5 * ageing) * np.expm1(ageing * past_80) / ageing)
    return np.array([np.vstack([alive[:-1], old[:, 0]]), np.vstack([years, np.trapezoid(old, dx=0.2, axis=1)])])
