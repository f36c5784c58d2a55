"""Writes what is known of the order and phases of some events as ordinary variables and observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from histprob_desktop.document import edits
from histprob_desktop.document.chronology_events import DatedRows, Event, NamedEvents
from histprob_desktop.document.date_outlier_template import allow_outliers
from histprob_desktop.document.model import Document, Observation
from histprob_desktop.document.total_stock_curve_templates import AddedVariable, VariableWriter, free_name
from histprob_desktop.language.number_formatting import capitalised, count_text, literal
from histprob_desktop.language.tokens import name_from, quoted
from histprob_desktop.problems import UserError

MAX_PHASES = 30

Succession = Literal["abut", "follow", "overlap"]
Relation = Literal["before", "at least", "at most", "between", "during"]


class Moment(NamedTuple):
    """Refers to an event by its number, to the start or end of a phase, or to a variable of the project."""

    kind: Literal["event", "start", "end", "variable"]
    key: int | str


class EventRelation(NamedTuple):
    """Relates `subject` to `first`, or places it from `first` to `last`."""

    subject: Moment
    relation: Relation
    first: Moment
    last: Moment | None = None
    years: int = 0


@dataclass(frozen=True, kw_only=True)
class ChronologySpec:
    """Says what is known of some events."""

    name: str
    events: DatedRows | NamedEvents
    limits: tuple[int, int]
    """The years between which the phases, and any event that has no date, lie."""
    order: Literal["", "earliest first", "latest first"] = ""
    gap: int = 0
    """The least number of years from each event in the order to the next."""
    phases: tuple[str, ...] = ()
    """From the earliest. An event belongs to the one that it names, or to the only one if none names any."""
    succession: Succession = "abut"
    links: tuple[EventRelation, ...] = ()
    outlier_spread: int = 0
    """If any date may be an outlier, by about how many years one is off."""
    unit: str = "year"


def add_chronology(document: Document, spec: ChronologySpec) -> AddedVariable:
    """Adds the events' years, the phases' boundaries and durations, and an observation for each statement.

    Each event is uniform between its phase's boundaries (Buck, Litton and Smith 1992), so more dates do not stretch a
    phase. The inner boundaries are uniform between the outer two, so more phases do not stretch the whole.
    """
    if len(spec.phases) > MAX_PHASES:
        raise UserError(
            f"That makes {len(spec.phases):,} phases, and the most is {MAX_PHASES}. Choose the column that names them."
        )
    if not spec.name.strip():
        raise UserError("Give the timeline a name.")
    writer = _ChronologyWriter(document, spec)
    writer.add_boundaries()
    shown = writer.add_rows(spec.events) if isinstance(spec.events, DatedRows) else writer.add_named(spec.events)
    writer.add_links()
    writer.add_durations()
    return AddedVariable(writer.document, shown)


class _Known(NamedTuple):
    formula: str
    label: str


class _ChronologyWriter(VariableWriter):
    def __init__(self, document: Document, spec: ChronologySpec) -> None:
        super().__init__(document, spec.name.strip())
        self._spec = spec
        self._events: Sequence[Event] = spec.events.listed(document)
        self._moments: dict[Moment, _Known] = {}
        self._limits = tuple(literal(year, "year") for year in spec.limits)
        self._anywhere = ", ".join(self._limits)
        self._whole = not any(event.phase for event in self._events)
        """Whether one phase holds every event."""

    def add_boundaries(self) -> None:
        phases, succession = self._spec.phases, self._spec.succession
        ends = [Moment(kind, phase) for phase in phases for kind in ("start", "end")]
        runs = [ends[at : at + 2] for at in range(0, len(ends), 2)] if succession == "overlap" else [ends] * bool(ends)
        for first, *inner, last in runs:
            outer = [self._boundary(self._anywhere, end) for end in (first, last)]
            label = "The first phase starts before the last ends"
            if not inner:
                label = f"{capitalised(phase_title(first.key))} starts before it ends"
            self._observe(" < ".join(outer), label)
            between = [
                self._boundary(", ".join(outer), *shared)
                for end, start in zip(inner[::2], inner[1::2], strict=True)
                for shared in ([(end, start)] if succession == "abut" else [(end,), (start,)])
            ]
            # The last boundary had to be named first, but belongs last in the list.
            count = len(self.document.variables)
            self.document = edits.move(self.document, ("variables", count - len(between) - 1), count - 1)
            if len(between) > 1:
                self._observe(" < ".join(between), "The phases follow each other")

    def _boundary(self, between: str, *ends: Moment) -> str:
        kind, phase = ends[0]
        label = (
            f"{capitalised(phase_title(phase))} to {ends[1].key}"
            if ends[1:]
            else f"{kind.capitalize()} of {phase_title(phase)}"
        )
        name = self.define(name_from(label.lower()), f"uniform({between})", label, self._spec.unit)
        self._moments |= dict.fromkeys(ends, _Known(name, label))
        return name

    def _span(self, phase: str) -> tuple[str, str]:
        return self._moments[Moment("start", phase)].formula, self._moments[Moment("end", phase)].formula

    def add_rows(self, rows: DatedRows) -> str:
        spec, table = self._spec, self.document.tables[rows.table]
        self.document = rows.prepared(self.document)
        column = "" if rows.phase is None else f"{table.name}.{table.columns[rows.phase].name}"
        members = {phase: "" if self._whole else f"{column} == {quoted(phase)}" for phase in spec.phases}
        dated = "" if all(event.dated for event in self._events) else rows.is_dated(table)
        measured = rows.kind == "radiocarbon" and bool(spec.phases)
        if measured:
            # The year is drawn within its phase and the laboratory's age weighs it, which mixes far better.
            formula = f"uniform({self._limits_by_row(members)}, each={table.name})"
        elif dated:
            formula = f"if({dated}, {rows.dating(table)}, uniform({self._anywhere}, each={table.name}))"
        else:
            formula = rows.dating(table)
        name = self.define(free_name(self.document, spec.name), formula, "Dates in the model", spec.unit, output=True)
        if measured:
            call, age = rows.measurement(table, name)
            self._observe(call, "The radiocarbon ages", value=age, where=dated)
        for phase, where in members.items() if not measured else ():
            label = f"The dates of {phase_title(phase)} are spread over it"
            self._observe(f"uniform({', '.join(self._span(phase))})", label, value=name, where=where)
        if spec.outlier_spread:
            numbers = [number for number, event in enumerate(self._events) if event.dated]
            self.document = allow_outliers(self.document, name, table.name, numbers, spec.outlier_spread, spec.unit)
        if spec.order:
            rising = name if spec.order == "earliest first" else f"-{name}"
            label = f"The rows are in order, {spec.order}" + f", at least {_years(spec.gap)} apart" * bool(spec.gap)
            self._observe(f"in_order({rising}{f', gap={spec.gap}' * bool(spec.gap)})", label)
        for number, event in enumerate(self._events):
            self._moments[Moment("event", number)] = _Known(f"{name}[{event.key}]", event.label)
        return name

    def _limits_by_row(self, members: dict[str, str]) -> str:
        cases = [(where, self._span(phase)) for phase, where in members.items()]
        if not (self._whole or all(event.phase for event in self._events)):
            cases.append(("", (self._limits[0], self._limits[1])))
        *others, (_, last) = cases
        return ", ".join(
            "".join(f"if({where}, {span[end]}, " for where, span in others) + last[end] + ")" * len(others)
            for end in (0, 1)
        )

    def add_named(self, named: NamedEvents) -> str:
        spec, known = self._spec, list[_Known]()
        for event, entry in zip(self._events, named.entries, strict=True):
            name = entry.variable
            if not name:
                formula = entry.formula(self.document, spec.limits) or f"uniform({self._anywhere})"
                name = self.define(name_from(event.label), formula, event.label, spec.unit)
            at = [variable.name for variable in self.document.variables].index(name)
            if not self.document.variables[at].group:
                # The dates of one group share a timeline.
                self.document = edits.put(self.document, ("variables", at, "group"), self.group)
            known.append(_Known(name, event.label))
            if spec.outlier_spread and event.dated:
                self.document = allow_outliers(self.document, name, "", (), spec.outlier_spread, spec.unit)
            if spec.phases and (self._whole or event.phase):
                phase = event.phase or spec.phases[0]
                label = f"{event.label} is one of the events of {phase_title(phase)}"
                self._observe(f"uniform({', '.join(self._span(phase))})", label, value=name)
        self._moments |= {Moment("event", number): each for number, each in enumerate(known)}
        numbers = list(range(len(known)))[:: -1 if spec.order == "latest first" else 1]
        for earlier, later in pairwise(numbers) if spec.order else ():
            relation: Relation = "at least" if spec.gap else "before"
            self._link(EventRelation(Moment("event", earlier), relation, Moment("event", later), years=spec.gap))
        return known[0].formula

    def add_links(self) -> None:
        for link in self._spec.links:
            self._link(link)

    def _link(self, link: EventRelation) -> None:
        subject, first, last = map(self._known, (link.subject, link.first, link.last or link.first))
        if subject.formula in (first.formula, last.formula):
            raise UserError(f"A statement relates {subject.label} to itself. Choose another event in it.")
        a, b, c, years = subject.formula, first.formula, last.formula, link.years
        formula, words = {
            "before": (f"{a} < {b}", f"before {first.label}"),
            "at least": (f"{b} - {a} >= {years}", f"at least {_years(years)} before {first.label}"),
            "at most": (f"0 <= {b} - {a} <= {years}", f"at most {_years(years)} before {first.label}"),
            "between": (f"{b} <= {a} <= {c}", f"between {first.label} and {last.label}"),
            "during": (f"{b} <= {a} <= {c}", f"during {phase_title(link.first.key)}"),
        }[link.relation]
        self._observe(formula, f"{subject.label} is {words}")

    def _known(self, moment: Moment) -> _Known:
        if moment.kind != "variable":
            return self._moments[moment]
        variable = next(each for each in self.document.variables if each.name == moment.key)
        return _Known(variable.name, variable.label or variable.name)

    def add_durations(self) -> None:
        for phase in self._spec.phases:
            label, (start, end) = f"Duration of {phase_title(phase)}", self._span(phase)
            self.define(name_from(label.lower()), f"{end} - {start}", label, "years")

    def _observe(self, formula: str, label: str, value: str = "", where: str = "") -> None:
        observation = Observation(formula, value, label=label, where=where)
        self.document = edits.insert(self.document, ("observations",), observation)


def phase_title(phase: int | str) -> str:
    """Returns a phase's name as it can stand in a sentence: "phase II" for "II", but "Early Bronze" as it is."""
    name = str(phase)
    is_code = len(name) < 3 or name[0].isdigit() or (len(name) < 6 and not name[1:].islower())
    return f"phase {name}" if is_code else name


def _years(count: int) -> str:
    return count_text(count, "year")
