"""Writes the report's section on radiocarbon: the method, the curves' sources and each date's calibration."""

from histprob_desktop.beliefs.calibration_curves import CURVES
from histprob_desktop.beliefs.parameterisation_match import bind
from histprob_desktop.beliefs.radiocarbon import COMBINATION_SOURCE, CalibratedDate, CombinedDate
from histprob_desktop.document import renaming_in_formulas
from histprob_desktop.document.item_lookup_and_ids import item_named
from histprob_desktop.document.model import Document
from histprob_desktop.figures.radiocarbon_calibration import calibrated_pieces
from histprob_desktop.figures.result_text import pieces_text
from histprob_desktop.io.report.block_collector import ReportBuilder
from histprob_desktop.io.report.block_types import TableData
from histprob_desktop.language.number_formatting import is_year, level_text, list_text
from histprob_desktop.language.parser import parsed, parts_of
from histprob_desktop.language.syntax_tree import Call

_MOST_FIGURES = 6


def _calls(document: Document) -> list[Call]:
    """Returns the calls of the radiocarbon families, wherever they stand."""
    texts = {text for _, text in renaming_in_formulas.formulas(document) if "radiocarbon" in text.lower()}
    # A variant's mistake is reported with the variants.
    calls = (expr for text in filter(parsed, texts) for expr in parts_of(text) if isinstance(expr, Call))
    return [call for call in calls if call.function in ("radiocarbon", "radiocarbon_age", "radiocarbon_combined")]


def add_radiocarbon(draft: ReportBuilder) -> None:
    if not (calls := _calls(draft.document)):
        return
    used = {bind(call).choices["curve"] for call in calls}
    curves = [curve for name, curve in CURVES.items() if name in used]
    draft.section("Radiocarbon dates")
    method = (
        f"Radiocarbon ages were calibrated with {list_text([curve.label for curve in curves])}, by a normal likelihood "
        "whose variance adds those of the measurement, the curve and any reservoir offset."
    )
    for curve in curves:
        draft.cited.setdefault(curve.citation, {})[f"the curve {curve.label}"] = None
    if any(call.function == "radiocarbon_combined" for call in calls):
        method += " Measurements of one sample were first combined and tested by Ward and Wilson's method."
        draft.cited.setdefault(COMBINATION_SOURCE, {})["combined radiocarbon ages"] = None
    draft.say(method)
    level, rows, named = draft.run.interval, [], []
    for belief in draft.plan.beliefs:
        if isinstance(date := belief.distribution, CalibratedDate):
            variable = item_named(draft.document.variables, belief.name)
            unit = variable.unit if variable and is_year(variable.unit) else "year"
            age = f"{date.age + date.offset:.0f} ± {date.error:.0f}" + ", combined" * isinstance(date, CombinedDate)
            offset = f", ΔR {date.offset:.0f}".replace("-", "−") * bool(date.offset)
            pieces = pieces_text(calibrated_pieces(date, level), unit)
            rows.append([draft.called(belief.name), age, date.curve.label + offset, pieces])
            named += [belief.name] if variable and belief.whole else []
    if rows:
        heading = ["Date", "Age (BP)", "Curve", f"{level_text(level)} highest-density interval"]
        draft.table("Calibrated dates, each from its own age alone", TableData(heading, rows, "tttt"))
    for name in named if len(named) <= _MOST_FIGURES else ():
        draft.figure(f"{draft.called(name)}: its calibration", "calibration", name)
