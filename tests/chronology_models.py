"""Simulated radiocarbon dates in phases, and the exact posterior of their boundaries on a grid."""

import numpy as np
from msgspec.structs import replace

from histprob_desktop.beliefs.calibration_curves import CURVES
from histprob_desktop.document.chronology_events import DatedRows
from histprob_desktop.document.chronology_template import ChronologySpec, add_chronology
from histprob_desktop.document.model import Column, Document, Table

PHASES = ("I", "II", "III")
LIMITS = (-2299, -299)
BOUNDARIES = ("start_of_phase_i", "phase_i_to_ii", "phase_ii_to_iii", "end_of_phase_iii")


def simulated_site(count, seed=1, boundaries=(-1600, -1400, -1250, -1000), error=25):
    """A table of laboratory ages, from years that are spread evenly over each of three phases."""
    generator, phases = np.random.default_rng(seed), np.arange(count) * 3 // count
    years = generator.uniform(np.take(boundaries, phases), np.take(boundaries, phases + 1))
    age, curve_error = CURVES["intcal20"].at(years)
    ages = generator.normal(age, np.hypot(error, curve_error))
    rows = tuple((f"Lab-{101 + at}", f"{ages[at]:.0f}", str(error), PHASES[phases[at]]) for at in range(count))
    columns = Column("sample", "text"), Column("age"), Column("error"), Column("phase", "text")
    return Document(tables=(Table("dates", columns=columns, rows=rows),))


def with_calibrated_column(document):
    """The same table with a column of beliefs, as an import gives it."""
    table = document.tables[0]
    rows = tuple((*row, f"radiocarbon({row[1]}, {row[2]})") for row in table.rows)
    return replace(document, tables=(replace(table, columns=(*table.columns, Column("calibrated")), rows=rows),))


def phased(document, **changes):
    """The model that the dialog writes for such a table."""
    spec = {"name": "timeline", "events": DatedRows(0, "radiocarbon", 1, 2, 3), "limits": LIMITS, "phases": PHASES}
    return add_chronology(document, ChronologySpec(**spec | changes)).document


def exact_boundaries(document, step=4):
    """Returns the mean and sd of the four boundaries of phases that follow with no gap.

    Given its boundaries, a phase's dates are independent, so the posterior is a product of three matrices.
    """
    years = np.arange(LIMITS[0], LIMITS[1]) + 0.5
    age, curve_error = CURVES["intcal20"].at(years)
    grid = np.arange(LIMITS[0], LIMITS[1] + 1, step)
    spans = np.where(grid > grid[:, None], grid - grid[:, None], np.inf)
    logs = dict.fromkeys(PHASES, 0.0)
    for _, measured, error, phase, *_ in document.tables[0].rows:
        sd = np.hypot(float(error), curve_error)
        total = np.append(0, np.cumsum(np.exp(-0.5 * ((float(measured) - age) / sd) ** 2) / sd))[::step]
        logs[phase] += np.log(np.maximum((total - total[:, None]) / spans, 1e-300))
    first, middle, last = (np.exp(each - each.max()) for each in logs.values())
    outer = spans**-2.0
    whole = first @ middle @ last * outer
    inner = middle * (first.T @ outer @ last.T)
    found = []
    for weights in (whole.sum(1), inner.sum(1), inner.sum(0), whole.sum(0)):
        mean = np.average(grid, weights=weights)
        found.append((mean, np.sqrt(np.average((grid - mean) ** 2, weights=weights))))
    return dict(zip(BOUNDARIES, found, strict=True))
