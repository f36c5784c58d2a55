"""Finds the quantities that can be swept, and builds the model in which one of them has a given value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from histprob_desktop.analysis.comparison.variant_with_correlations import correlated_belief, lost_inputs
from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput, input_sets
from histprob_desktop.document import edits, variants
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.missing_codes_and_eras import stated_cells
from histprob_desktop.document.model import Document, Observation
from histprob_desktop.document.variants import Location
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import last_pick_text
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.language import tokens
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import is_percent, literal, names_text
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError

_MOST_CELLS_OFFERED = 60
_LONGEST_LABEL = 150


def quoted_label(label: str, name: str) -> str:
    """Returns the label in quotes, cut short if it would swamp its sentence, or else the name."""
    label = label if len(label) <= _LONGEST_LABEL else f"{label[:_LONGEST_LABEL].rstrip()}…"
    return f"“{isolated(label)}”" if label else name


@dataclass(frozen=True)
class Choices:
    """Holds the names of what can be swept for one result."""

    beliefs: Sequence[str]
    fixed: Sequence[str]
    computed: Sequence[str]

    @property
    def names(self) -> list[str]:
        return [*self.beliefs, *self.fixed, *self.computed]


def choices(document: Document, plan: Plan, output: Target) -> Choices:
    """Returns the single quantities that bear on `output` by formula, correlation or observation."""
    inputs = [each for members in input_sets(plan, output) for each in members]
    owners = [belief.owner for each in inputs for belief in each.beliefs]
    reached = set(plan.ancestors([*output.uses, *owners, *(plan.observed.uses if plan.observed else ())]))
    stated = {each.name for each in plan.beliefs if each.whole}
    beliefs, fixed, computed = list[str](), list[str](), list[str]()
    for variable in document.variables:
        found = plan.targets.get(normalise_name(variable.name))
        usable = found and variable.name in reached and not found.node.axes and found.node.kind in ("number", "event")
        if found and usable and variable.name != output.name:
            (beliefs if variable.name in stated else computed if found.node.random else fixed).append(variable.name)
    beliefs += [each.name for each in inputs if _is_inline(each)]
    for index, table in enumerate(document.tables):
        for at, column in enumerate(table.columns if len(table.rows) <= _MOST_CELLS_OFFERED else ()):
            found = plan.targets.get(normalise_name(f"{table.name}.{column.name}"))
            if found and found.name in reached and column.type == "formula" and len(found.node.axes) == 1:
                for row in (row for row, cell in enumerate(stated_cells(table, at)) if cell.strip()):
                    name = variants.key_of(document, Location(index, at, row))
                    (beliefs if name in stated else fixed).extend([name] * (name != output.name))
    return Choices([_inline_name(name, inputs) for name in beliefs], fixed, computed)


def _is_inline(member: ModelInput) -> bool:
    """Returns whether the input is one call within a longer formula, or in a question or observation."""
    belief = member.beliefs[0]
    own = belief.whole and belief.place[0] == "variables"
    return member.span is not None and not member.value.axes and not own and belief.distribution is not None


def _inline_name(name: str, inputs: Sequence[ModelInput]) -> str:
    return next((each.phrase for each in inputs if each.name == name and _is_inline(each)), name)


class SupposedInput:
    """Sets one variable, cell or belief within a formula to a number. Raises `UserError` if `name` is none of these."""

    def __init__(self, document: Document, name: str, output: Target, simulator: Simulator) -> None:
        self._document, self._simulator, self._output = document, simulator, output
        plan = self._plan = simulator.plan(document)
        inputs = (each for members in input_sets(plan, output) for each in members)
        self._inline = next((each for each in inputs if _is_inline(each) and each.phrase == name), None)
        if self._inline:
            self.name, self.label, self.unit, self.formula = name, "", "", self._inline.beliefs[0].text
            self._at, self._correlated, self.node = None, None, self._inline.value
            return
        self._at = variants.locate(document, name)
        self.name = self.formula = variants.key_of(document, self._at)
        target = plan.target(self.name)
        self.label, self.unit, self.node = target.label, target.unit, target.node
        if target.node.kind not in ("number", "event"):
            raise UserError(f"{self.name} is not a number, so it cannot be varied.")
        if axes := plan.axes_of(self.name):
            one = f"Choose one cell, such as {last_pick_text(self.name, axes)}, or multiply"
            remedy = one if self._at.column is not None and self._at.row is None else "Multiply"
            raise UserError(f"{self.name} has many values. {remedy} it by a new variable that is 1, and vary that.")
        if self.name == output.name:
            raise UserError(f"{self.name} is the result itself. Choose something that goes into it.")
        self._correlated = correlated_belief(document, plan, self._at)

    @property
    def title(self) -> str:
        """Returns what sentences call it."""
        return quoted_label(self.label, self.name)

    def model(self, value: float) -> Document:
        """Returns the model given that the input has this value, on the same random numbers."""
        model = self._with_text(text := self._text(value))
        if self._correlated:
            model = replace(model, correlations=(*model.correlations, self._correlated.supposition(value)))
        if self._informs:
            model = replace(model, observations=(*model.observations, self._observation(text)))
        return model

    def notes(self, low: float, high: float) -> list[str]:
        """Returns what a reader must know about a sweep from `low` to `high`."""
        said, called = [], Titles(self._document).quoted
        if self._correlated and (partners := self._correlated.partners):
            said.append(f"Its correlations carry {names_text([*map(called, partners)])} along with it.")
            least, greatest = self._correlated.distribution.support()
            if low < least or high > greatest:
                said.append("Beyond the limits of your belief, they are carried no further.")
        parents = names_text([*map(called, self._parents)])
        if self._informs:
            said.append(f"Each value also revises your belief about {parents}.")
        elif self._parents:
            said.append(f"{self.title} is simply set here: what it is worked out from ({parents}) stays.")
        return said

    def _text(self, value: float) -> str:
        # With an exponent, no figure can be taken for one with a separator of thousands.
        return literal(value, "%", digits=15) if is_percent(self.unit) else f"{value:.16e}"

    def _with_text(self, text: str) -> Document:
        if self._inline is None:
            at = self._at
            # In brackets, a number is never one of a column's codes for a missing value.
            if at and at.column is not None and self._document.tables[at.item].columns[at.column].missing:
                text = f"({text})"
            return variants.with_formulas(self._document, {self.name: text})
        place, span = self._inline.place, self._inline.beliefs[0].span
        formula = tokens.replace_spans(edits.get(self._document, place), {span: f"({text})"})
        return edits.put(self._document, place, formula)

    def _observation(self, text: str) -> Observation:
        assert self._at is not None
        return Observation(variants.text_at(self._document, self._at), text, id=f"supposed {self.name}")

    @cached_property
    def _parents(self) -> list[str]:
        """Returns the beliefs behind the input that also reach the result in other ways."""
        if self._at is None or self._at.column is not None or not self._plan.uses[self.name] or not self.node.random:
            return []
        cut = self._simulator.plan(self._with_text(self._text(1)))
        return lost_inputs(self._plan, cut, self.name, self._output.uses)

    @cached_property
    def _informs(self) -> bool:
        """Says whether the input is a belief with uncertain parameters, about which its value is an observation."""
        if not self._parents or not any(each.name == self.name and each.whole for each in self._plan.beliefs):
            return False
        model = self._with_text(text := self._text(1))
        return not self._simulator.plan(replace(model, observations=(self._observation(text),))).unobserved
