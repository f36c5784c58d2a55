"""Collects the variables and observations of a model that is about to be added to a project."""

import math
from collections.abc import Mapping

from msgspec.structs import replace

from histprob_desktop.document import edits
from histprob_desktop.document.item_lookup_and_ids import stream_key, unused_name
from histprob_desktop.document.model import Document, Figure, Observation, Variable
from histprob_desktop.document.total_stock_curve_templates import VariableWriter, free_name, typed_label
from histprob_desktop.language.number_formatting import capitalised, is_percent, is_year, literal

WIDE = "A deliberately wide starting belief, on the scale of the data, so that the data decide."


class Draft(VariableWriter):
    """Holds a document to which a model is being added. `name` is its main variable, and a prefix of the others."""

    def __init__(self, document: Document, typed: str) -> None:
        self.name, self.label = free_name(document, typed), typed_label(typed)
        super().__init__(document, self.label or self.name)
        self.priors: dict[str, Variable] = {}
        """The starting beliefs, by their part in the model."""
        self.reported: list[str] = []
        """The variables that sum up what is learnt."""
        self.note = ""
        self.figure = Figure()
        """The chart that shows it best."""

    def add(self, part: str, formula: str, label: str, unit: str = "", *, rationale: str = "") -> str:
        """Adds a variable and returns its name. The one with no `part` is the main variable."""
        name = f"{self.name}_{part}" if part else self.name
        label = label if part else self.label or label
        return self.define(name, formula, capitalised(label), unit, output=not part, rationale=rationale)

    def add_prior(self, part: str, formula: str, label: str, unit: str = "", *, reported: bool = True) -> str:
        name = self.add(part, formula, label, unit, rationale=WIDE)
        self.priors[part] = self.document.variables[-1]
        self.reported += [name] * reported
        return name

    def observe(self, label: str, formula: str, value: str, where: str = "") -> str:
        """Adds a measurement and returns its id."""
        key = unused_name(f"{self.name}_data", map(stream_key, self.document.observations))
        observation = Observation(formula, value, id=key, label=label, where=where)
        self.document = edits.insert(self.document, ("observations",), observation)
        return stream_key(self.document.observations[-1])

    def with_priors(self, formulas: Mapping[str, str]) -> Document:
        """Returns the document with the user's own formulas for some of the starting beliefs."""
        own = {self.priors[part].name: text for part, text in formulas.items() if part in self.priors}
        variables = (
            replace(each, formula=own[each.name], rationale="") if each.name in own else each
            for each in self.document.variables
        )
        return replace(self.document, variables=tuple(variables)) if own else self.document


def written(value: float, unit: str = "", digits: int = 12) -> str:
    """Returns a number as formula text. It has no k or M, which would be queried beside a number without one."""
    if is_year(unit) or is_percent(unit):
        return literal(value, unit, digits=digits)
    return f"{float(f'{value:.{digits}g}') + 0:.15g}".replace("e+", "e")


def rough(value: float, unit: str = "") -> str:
    return written(value, unit, 2)


def rounded(value: float, reach: float) -> float:
    """Returns a round number that differs from `value` by little beside `reach`."""
    return round(value, -math.floor(math.log10(reach / 4)))


def wide_lognormal(centre: float, factor: float, unit: str) -> str:
    unit = "%" * is_percent(unit)
    return f"lognormal(p5={rough(centre / factor, unit)}, p95={rough(centre * factor, unit)})"
