"""Writes the size of one measure in another as ordinary variables, with their sources.

Each old system has one belief about its size. Its other measures are derived from that one, so their ratios stay exact.
"""

from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Variable
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import name_from, quoted
from histprob_desktop.language.unit_algebra import read_unit
from histprob_desktop.language.units_of_measure import Measure, SizeBelief, measures, measures_named, sources, system_of

GROUP = "Measures"
_METRIC = ("litre", "hectolitre", "kg", "gram", "tonne", "m", "km", "cm", "ha", "day", "year", "kcal", "kJ")
"""The modern measures to offer first."""
_SPELT_OUT = {"m": "metre", "£": "pound", "ha": "hectare"}


def size_beliefs(measure: Measure) -> list[SizeBelief]:
    """Returns the beliefs that lead from a measure's system to the metric one."""
    belief = system_of(measure).belief
    return [belief, *size_beliefs(_named(belief.unit))] if belief else []


def targets(measure: Measure) -> list[Measure]:
    """Returns the measures in which its size can be given: metric ones first."""
    beliefs = size_beliefs(measure)
    systems = {measure.system, *(_named(each.unit).system for each in beliefs)}
    kinds = {measure.kind, *(_named(each.unit).kind for each in beliefs if measure.kind == "money")}
    found = [each for each in measures() if each.system in systems and each.kind in kinds and not each.ambiguous]
    order = {name: place for place, name in enumerate(_METRIC)}
    if beliefs and _named(beliefs[0].of) == measure and (own := _named(beliefs[0].unit)).in_pint:
        order[own.names[0]] = -1
    found.sort(key=lambda each: (order.get(each.names[0], len(order)), each.in_pint))
    return [each for each in found if each != measure]


def add_measure(document: Document, measure: Measure, target: Measure) -> AddedVariable:
    """Adds the size of `measure` in `target`, and the beliefs that it needs. Those already there are reused."""
    names: list[str] = []
    system = measure.system
    for belief in size_beliefs(measure):
        if system == target.system:
            break
        of, unit = _named(belief.of), _named(belief.unit)
        document, name = _with_size(document, of, unit, belief.formula, belief.rationale, belief.sources)
        if not names and (of, unit) == (measure, target):
            return AddedVariable(document, name)
        names.append(name + " ^ 2" * (measure.kind == "area"))
        system = unit.system
    if names:
        formula = f"convert({' * '.join(names)}, {quoted(_unit(measure, target))})"
        why = f"It follows from {' and '.join(name.split()[0] for name in names)} by exact ratios."
    else:
        ratio, why = measure.factor / target.factor, "An exact ratio."
        formula = f"1 / {ratio.denominator}" if ratio.numerator == 1 != ratio else f"{float(ratio):.12g}"
    return AddedVariable(*_with_size(document, measure, target, formula, why, (measure.source, target.source)))


def _with_size(
    document: Document, measure: Measure, target: Measure, formula: str, rationale: str, keys: tuple[str, ...]
) -> tuple[Document, str]:
    unit, one = _unit(measure, target), _SPELT_OUT.get(measure.names[0], measure.names[0])
    many = f"{_SPELT_OUT[target.names[0]]}s" if target.names[0] in _SPELT_OUT else target.names[1]
    name, cited = name_from(f"{many} per {one}").lower(), tuple(dict.fromkeys(sources()[key].text for key in keys))
    for each in document.variables:
        is_same = normalise_name(each.name) == normalise_name(name) or set(cited) <= set(each.sources)
        if is_same and read_unit(each.unit) == read_unit(unit):
            return document, each.name
    label = f"Size of the {one}" + f" in {many}" * formula.startswith("convert")
    variable = Variable(name, formula, label=label, unit=unit, group=GROUP, rationale=rationale, sources=cited)
    document = edits.add_variable(document, variable)
    return document, document.variables[-1].name


def _unit(measure: Measure, target: Measure) -> str:
    return f"{target.names[1]} per {measure.names[0]}"


def _named(name: str) -> Measure:
    return measures_named(name)[0]
