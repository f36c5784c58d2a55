"""Writes a stable population as ordinary variables: the share in a range of ages, and the age pyramid."""

from typing import NamedTuple

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.model import Axis, Column, Document, Series, Table
from histprob_desktop.document.total_stock_curve_templates import VariableWriter, free_name
from histprob_desktop.language.tokens import is_name, quoted

SOURCE = "A. J. Coale, P. Demeny and B. Vaughan, Regional Model Life Tables and Stable Populations, 2nd ed. (1983)"
CAVEAT = (
    "For life expectancies below about 33 years, the tables are extrapolated and may overstate deaths in childhood."
)
_AGES = Axis("age", "0", "99", "5", label="Age")
_SEXES = Table("sexes", key="sex", columns=(Column("sex", "text"),), rows=(("Male",), ("Female",)))
_WHO = {"both": "Share", "female": "Share who are female and", "male": "Share who are male and"}
_OLDEST = 120


class PopulationSpec(NamedTuple):
    """Holds the choices for a stable population. `e0` and `growth` are formulas."""

    name: str
    e0: str
    growth: str = ""
    region: str = "west"
    sex: str = "both"
    youngest: int = 15
    oldest: int | None = None
    """In completed years, so 49 runs up to the 50th birthday. None has no upper limit."""


class AddedPopulation(NamedTuple):
    """Holds the changed document, and the names of its two new results."""

    document: Document
    share: str
    pyramid: str


def add_population(document: Document, spec: PopulationSpec) -> AddedPopulation:
    name, group = free_name(document, spec.name), spec.name.strip()
    whose = "" if is_name(group) else f" ({group})"
    document, age = _with_part(document, "axes", _AGES)
    document, sexes = _with_part(document, "tables", _SEXES)
    writer = VariableWriter(document, group)
    rationale = f"A stable population with Model {spec.region.title()} mortality. {CAVEAT}"

    def add(part: str, formula: str, label: str, unit: str, *, result: bool = False, series: Series = "") -> str:
        fields = {"output": True, "rationale": rationale, "sources": (SOURCE,)} if result else {}
        return writer.define(f"{name}_{part}", formula, label + whose, unit, series=series, **fields)

    shared = [add("e0", spec.e0, "Life expectancy at birth", "years")]
    if spec.growth:
        growth = add("growth", spec.growth, "Growth a year", "%")
        shared.append(f"growth={growth}")

    def share(ages: str, sex: str) -> str:
        among = ', among="both"' * (sex != quoted("both"))
        return f"age_share({ages}, {', '.join(shared)}, sex={sex}, region={quoted(spec.region)}{among})"

    formula = share(f"{age}, {age} + width({age})", f"{sexes}.sex")
    pyramid = add("pyramid", formula, "Share of the population", "%", result=True, series="pyramid")
    end, span = (_OLDEST, "and over") if spec.oldest is None else (spec.oldest + 1, f"to {spec.oldest}")
    label = f"{_WHO[spec.sex]} aged {spec.youngest} {span * (spec.oldest != spec.youngest)}".strip()
    within = add("share", share(f"{spec.youngest}, {end}", quoted(spec.sex)), label, "%", result=True)
    return AddedPopulation(writer.document, within, pyramid)


def _with_part(document: Document, section: str, wanted: Axis | Table) -> tuple[Document, str]:
    """Finds an axis or table that differs from `wanted` only in name, or else adds it under a free name."""
    for item in getattr(document, section):
        if replace(item, name=wanted.name, id="") == wanted:
            return document, item.name
    name = edits.fresh_name(document, wanted.name)
    return edits.insert(document, (section,), replace(wanted, name=name)), name
