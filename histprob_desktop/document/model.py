"""Defines the project as immutable data. Every formula is text here, though a file may hold a number in its place."""

from typing import Literal

from msgspec import Struct, field

FORMAT_VERSION = 1
MIN_DRAWS = 10
MAX_DRAWS = 20_000_000
MAX_SEED = 2**63 - 1
THE_REST = "the rest"
"""The prior of a hypothesis that gets what its rivals leave of 100%, in each scenario."""
Series = Literal["", "overlaid", "stacked", "single", "pyramid"]


class DocumentPart(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Represents the base of every part of a project."""


class Judgement(DocumentPart, frozen=True, kw_only=True):
    """Represents a part for which the user can give reasons and sources."""

    rationale: str = ""
    sources: tuple[str, ...] = ()


class Settings(DocumentPart, frozen=True, omit_defaults=False):
    """Holds the settings of a run."""

    draws: int = 50_000
    seed: int = 1
    interval: float = 0.95
    sampling: Literal["latin", "random"] = "latin"
    until_stable: bool = False
    """Run more than `draws` scenarios if the digits shown for the outputs need them."""


class Published(DocumentPart, frozen=True):
    """Holds a published estimate: a `value`, or a range from `low` to `high`, or both."""

    by: str = ""
    value: str = ""
    low: str = ""
    high: str = ""


class Variable(Judgement, frozen=True):
    """Holds a named formula."""

    name: str
    formula: str = ""
    id: str = ""
    """Keys the random stream; the name serves if it is empty."""
    label: str = ""
    unit: str = ""
    group: str = ""
    output: bool = False
    published: tuple[Published, ...] = ()
    series: Series = ""
    """How its chart shows several groups or rows along an axis. Empty leaves that to the chart."""


class Correlation(Judgement, frozen=True):
    """Holds a rank correlation between the beliefs `a` and `b`, or between all rows of the column `within`."""

    a: str = ""
    b: str = ""
    within: str = ""
    rank: float = 0.0
    locked: bool = False
    """Trusted: a repair of clashing judgements leaves it alone."""

    @property
    def ends(self) -> tuple[str, str]:
        """Returns the two beliefs, or the column twice."""
        return (self.within, self.within) if self.within else (self.a, self.b)


class Variant(Judgement, frozen=True):
    """Holds a version of the model that differs in some formulas, correlations or observations."""

    name: str
    formulas: dict[str, str] = {}
    """By the variable, column or cell that each replaces."""
    correlations: tuple[Correlation, ...] = ()
    """Each replaces the one on the same pair, if there is one."""
    without: tuple[str, ...] = ()
    """The ids of the observations and evidence to leave out."""


class Axis(DocumentPart, frozen=True):
    """Holds a run of evenly spaced positions, such as years."""

    name: str
    first: str = field(name="from")
    last: str = field(name="to")
    step: str = "1"
    id: str = ""
    label: str = ""


Era = Literal["", "CE", "BCE", "cal BP", "AH", "astronomical"]


class Column(Judgement, frozen=True):
    """Describes one column of a table."""

    name: str
    type: Literal["formula", "text", "date"] = "formula"
    id: str = ""
    label: str = ""
    unit: str = ""
    era: Era = ""
    """How a date without an era is read. If empty, as the heading says, or else as CE unless the cells cast doubt."""
    missing: tuple[str, ...] = ()
    """The cells that count as empty, such as -999."""


class Table(Judgement, frozen=True):
    """Holds columns and rows of text cells."""

    name: str
    key: str = ""
    id: str = ""
    label: str = ""
    columns: tuple[Column, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


class Hypothesis(Judgement, frozen=True):
    """Holds one possible answer to a question, with its prior."""

    name: str
    prior: str = "1"
    id: str = ""
    label: str = ""


class Evidence(Judgement, frozen=True):
    """Holds one item of evidence, with its likelihood under each hypothesis."""

    label: str = ""
    """Also keys the random stream if `id` is empty."""
    id: str = ""
    group: str = ""
    count: str = "1"
    likelihoods: dict[str, str] = {}
    ratio: bool | None = None
    """Whether only the proportions between the likelihoods are meant. None leaves that to be read from them."""


class Question(Judgement, frozen=True):
    """Holds rival hypotheses and the evidence that bears on them."""

    name: str
    id: str = ""
    label: str = ""
    hypotheses: tuple[Hypothesis, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    uncertainty: Literal["world", "judgement"] = "world"
    """With "world" the evidence also weighs the scenarios. With "judgement" each scenario is one erring judge."""

    @property
    def can_weigh(self) -> bool:
        """Returns whether its evidence revises whatever uncertain beliefs it rests on."""
        return self.uncertainty == "world" and bool(self.evidence)


class Observation(Judgement, frozen=True):
    """Holds a condition, or with a `value` a distribution whose density there weighs each scenario."""

    formula: str = ""
    """Also keys the random stream if `id` is empty."""
    value: str = ""
    id: str = ""
    label: str = ""
    where: str = ""
    """A condition that picks the rows or positions that count. Empty for all."""
    off: bool = False
    """Kept in the project, but not applied."""


class Period(Judgement, frozen=True):
    """Says what a name, or a spelling that could not be read, stands for. Empty `dates` mean "undated"."""

    name: str
    dates: str = ""
    aliases: tuple[str, ...] = ()
    """Other names for it."""
    year_one: str = ""
    """When its first regnal year begins, if it has regnal years."""


class Dating(DocumentPart, frozen=True):
    """Says how date cells are read. `early`, `middle` and `late` are shares of the span that they qualify."""

    periods: tuple[Period, ...] = ()
    early: tuple[float, float] = (0.0, 0.33)
    middle: tuple[float, float] = (0.33, 0.67)
    late: tuple[float, float] = (0.67, 1.0)
    circa: int = 10
    """Years added at each end."""
    within: str = ""
    """The span of years that closes a date which is open at one end, such as "after 212 AD"."""


class Figure(DocumentPart, frozen=True):
    """Holds all that is needed to draw a chart again after the model has changed."""

    name: str = ""
    kind: str = "result"
    targets: tuple[str, ...] = ()
    """What it shows, as formulas: `gdp`, `share[212 CE]`, a question's name."""
    options: dict[str, str | int | float | bool] = {}
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    caption: str = ""
    width_cm: float = 14.0
    height_cm: float = 9.0
    dpi: int = 300
    greyscale: bool = False
    font: str = ""
    font_size: float = 0.0
    """In points. With 0 it follows the width."""
    x_from: str = ""
    """The ends of the axes, as typed. One that is empty follows the data."""
    x_to: str = ""
    y_from: str = ""
    y_to: str = ""
    notes: bool = True
    """Whether the small print under the chart is shown."""


class Threshold(DocumentPart, frozen=True):
    """Holds a value that the user typed for a result, to learn the chance of more than it, or of less."""

    target: str
    value: str
    below: bool = False


class ReportSettings(DocumentPart, frozen=True):
    """Holds the author's choices for the report."""

    without: tuple[str, ...] = ()
    """The keys of the sections to leave out."""
    greyscale: bool = False


class Round(DocumentPart, frozen=True):
    """Holds an earlier state of the model, kept under a name."""

    name: str
    model: "Document"
    date: str = ""
    notes: str = ""


class Document(DocumentPart, frozen=True):
    """Holds a whole project."""

    title: str = ""
    notes: str = ""
    settings: Settings = Settings()
    variables: tuple[Variable, ...] = ()
    correlations: tuple[Correlation, ...] = ()
    variants: tuple[Variant, ...] = ()
    axes: tuple[Axis, ...] = ()
    tables: tuple[Table, ...] = ()
    questions: tuple[Question, ...] = ()
    observations: tuple[Observation, ...] = ()
    dating: Dating = Dating()
    figures: tuple[Figure, ...] = ()
    thresholds: tuple[Threshold, ...] = ()
    author: str = ""
    report: ReportSettings = ReportSettings()
    rounds: tuple[Round, ...] = ()

    @property
    def outputs(self) -> list[str]:
        """Returns the names of the variables that are marked as outputs."""
        return [variable.name for variable in self.variables if variable.output]

    @property
    def hypothesis_names(self) -> list[str]:
        """Returns the names that formulas use for the hypotheses of all questions, such as `will.genuine`."""
        return [f"{question.name}.{each.name}" for question in self.questions for each in question.hypotheses]

    @property
    def applied_observations(self) -> list[Observation]:
        """Returns the observations that are not switched off."""
        return [observation for observation in self.observations if not observation.off]

    @property
    def has_evidence(self) -> bool:
        """Returns whether an observation or a question's evidence may revise the beliefs as they were stated."""
        return bool(self.applied_observations) or any(question.can_weigh for question in self.questions)


NAMED_SECTIONS = {"variables": "variable", "axes": "axis", "tables": "table", "questions": "question"}
"""The sections whose items share one namespace, each with the word for an item."""
_UNCOMPILED = ("title", "author", "notes", "report", "settings", "variants", "figures", "thresholds", "rounds")
COMPILED_SECTIONS = tuple(name for name in Document.__struct_fields__ if name not in _UNCOMPILED)
"""The sections that a plan depends on. A new section is one of them unless it is listed above."""
