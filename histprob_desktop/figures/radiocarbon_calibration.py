"""Builds the chart and the sentences of one calibrated radiocarbon date."""

import numpy as np

from histprob_desktop.analysis.elicitation.belief_descriptions import describe
from histprob_desktop.analysis.elicitation.formula_distribution import fixed_distribution, quantiles
from histprob_desktop.beliefs.calibration_curves import FIRST_YEAR, LAST_YEAR
from histprob_desktop.beliefs.radiocarbon import CalibratedDate, CombinedDate
from histprob_desktop.engine.highest_density import JOINED_YEARS, Piece, exact_ranges
from histprob_desktop.engine.result_types import PERMILLES
from histprob_desktop.figures.chart_spec import Band, Chart, Curve, Layer, PointLabel, Scale
from histprob_desktop.figures.result_text import piece_share_text, pieces_text
from histprob_desktop.language.number_formatting import capitalised, count_text, is_year, level_text
from histprob_desktop.problems import UserError

_POINTS = 600
_RESULT_HEIGHT, _MEASURED_WIDTH = 0.3, 0.14
"""The shares of the plot that the two distributions take at their peaks."""


def calibrated_pieces(date: CalibratedDate, level: float) -> list[Piece]:
    return exact_ranges(date.quantile(PERMILLES.clip(1e-5, 1 - 1e-5)), level, JOINED_YEARS)


def calibration_sentence(date: CalibratedDate, level: float, unit: str) -> str:
    """Returns the date's credible interval, and for combined measurements how well they agree."""
    told = f"{level_text(level)} credible interval: {pieces_text(calibrated_pieces(date, level), unit)}."
    return f"{agreement_sentence(date)} {told}" if isinstance(date, CombinedDate) else told


def agreement_sentence(date: CombinedDate) -> str:
    test = date.test
    verdict = "agree" if test.statistic <= test.limit else "disagree, so the error was widened"
    return (
        f"The {count_text(test.freedom + 1, 'measurement')} combine to {test.age:.0f} ± {date.error:.0f} BP, and "
        f"{verdict} (Ward and Wilson's T = {test.statistic:.1f}; the limit at 5% is {test.limit:.1f})."
    )


def calibration_chart(formula: str, unit: str, level: float, label: str = "") -> Chart:
    """Returns the chart of a formula that is one radiocarbon date. Raises `UserError` for any other."""
    date, unit = fixed_distribution(formula), unit if is_year(unit) else "year"
    if not isinstance(date, CalibratedDate):
        raise UserError("A calibration chart needs one radiocarbon date in plain numbers, as in radiocarbon(2450, 30).")
    age, error = float(date.age), float(np.sqrt(date.variance))
    first, last = quantiles(date, 0.0005, 0.9995)
    # The measured age stands at the left, clear of the calendar years.
    x = Scale(first - 0.35 * (last - first), last + 0.15 * (last - first), label or "Calendar date", unit=unit)
    years = np.linspace(max(x.low, FIRST_YEAR), min(x.high, LAST_YEAR), _POINTS)
    ages, errors = date.curve.at(years)
    within = ages[(years >= first) & (years <= last)]
    least, most = min(within.min(), age - 3.5 * error), max(within.max(), age + 3.5 * error)
    less_offset = ", less its offset" if date.offset else ""
    y = Scale(least - 0.55 * (most - least), most + 0.2 * (most - least), "Radiocarbon age (BP)", whole=True)

    scores = np.linspace(3.5, 0, 60)
    reach = x.value(_MEASURED_WIDTH * np.exp(-(scores**2) / 2))
    curve_name, measured_name = f"{date.curve.label} ± 1 sd", f"{age:.0f} ± {error:.0f} BP{less_offset}"
    layers: list[Layer] = [
        Band(years, ages - errors, ages + errors, ink="muted", opacity=0.35, name=curve_name),
        Curve(years, ages, ink="muted", width=1.0),
        Band(reach, age - scores * error, age + scores * error, ink=1, opacity=0.45, name=measured_name),
    ]
    peak = date.log_density(date.most_likely())

    def heights(places: np.ndarray) -> np.ndarray:
        return y.value(_RESULT_HEIGHT * np.exp(date.log_density(places) - peak))

    layers.append(Band(years, y.low, heights(years), opacity=0.24))
    name = f"{level_text(level)} credible interval"
    for number, piece in enumerate(calibrated_pieces(date, level)):
        inside = np.union1d(years[(years > piece.low) & (years < piece.high)], [piece.low, piece.high])
        tops = heights(inside)
        layers.append(Band(inside, y.low, tops, opacity=0.45, name="" if number else name))
        layers.append(PointLabel(inside[tops.argmax()], tops.max(), piece_share_text(piece), ink="text"))
    layers.append(Curve(years, heights(years), width=1.0))
    told = calibration_sentence(date, level, unit)
    return Chart(x, y, layers, note=told, description=f"{capitalised(describe(formula) or '')}. {told}")
