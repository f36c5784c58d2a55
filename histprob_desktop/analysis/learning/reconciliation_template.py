"""Writes a model in which several estimates are each a measurement of one true quantity."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from histprob_desktop.analysis.comparison.version_results import result_of
from histprob_desktop.analysis.learning.model_draft import Draft, rough, rounded, wide_lognormal, written
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.language.number_formatting import is_percent, is_year, list_text
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_WIDENING = 100


def draft_reconciliation(
    document: Document, name: str, routes: Sequence[str], tolerance: str, simulator: "Simulator", control: TaskContext
) -> Draft:
    """Writes the model. A tolerance in per cent is a factor, unless the estimates are percentages themselves."""
    if len(routes) < 2:
        raise UserError("Tick at least two estimates of the same quantity.")
    if (size := read_number(tolerance := tolerance.strip())) is None or size <= 0:
        raise UserError("Give a tolerance above 0, such as 10% or 2M.")
    results = [result_of(document, route, simulator, control) for route in routes]
    units = list(dict.fromkeys(result.unit for result in results if result.unit))
    if len(units) > 1:
        raise UserError(f"These are in {list_text(units)}. Bring them to one unit first.")
    unit, summaries, draft = "".join(units), [result.summary() for result in results], Draft(document, name)
    low, high = min(each.low for each in summaries), max(each.high for each in summaries)
    if by_factor := "%" in tolerance and not is_percent(unit):
        if is_year(unit):
            raise UserError("A date cannot be out by a percentage. Give the tolerance in years, such as 20.")
        if signed := next((route for route, each in zip(routes, summaries, strict=True) if each.least <= 0), None):
            raise UserError(f"{signed} can be 0 or less, so it cannot be out by a percentage. Give an amount instead.")
        prior = wide_lognormal((low * high) ** 0.5, _WIDENING * (high / low) ** 0.5, unit)
    else:
        reach = high - low + size
        prior = (
            f"normal({written(rounded((low + high) / 2, reach), unit)}, {rough(10 * reach, '%' * is_percent(unit))})"
        )
    draft.add_prior("", prior, "", unit)
    spread_unit = "%" if by_factor else "years" if is_year(unit) else unit
    allowed = draft.add("tolerance", tolerance, "How far each route may be out, beyond its own beliefs", spread_unit)
    for route, result in zip(routes, results, strict=True):
        formula = f"normal(ln({draft.name}), ln(1 + {allowed}))" if by_factor else f"normal({draft.name}, {allowed})"
        draft.observe(f"Route: {result.label or route}", formula, f"ln({route})" if by_factor else route)
    draft.figure = Figure(kind="routes", targets=(draft.name,))
    return draft
