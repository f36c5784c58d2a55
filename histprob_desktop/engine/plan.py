"""The compiled model: a node for everything that has no mistake in it, and the problems of the rest."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.graph.traversal import strongly_connected_components as strongly_connected_components
from histprob_desktop.engine.graph.traversal import topological_order as topological_order
from histprob_desktop.engine.result_types import Dimension, Floats
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place, Problem, Span, UserError


class BlockedError(UserError):
    """What is asked for depends on something that has an error."""

    def __init__(self, where: str) -> None:
        super().__init__(f"There are no figures until the problem with {where} is mended.")
        self.where = where


@dataclass(frozen=True, eq=False)
class Belief:
    """One distribution call in a formula, with the nodes that draw it."""

    name: str
    """The `where` of its formula: `income`, `regions.density["Italy"]`."""
    owner: str
    """The variable, column, question or observation that it belongs to."""
    place: Place
    span: Span
    text: str
    whole: bool
    """Whether the formula is this call and nothing else."""
    each: tuple[Dimension, ...]
    distribution: Distribution | None
    """Where its parameters are fixed, and the same in every row."""
    node: Node
    """Its value."""
    sources: tuple[Node, ...]
    """Its own random numbers, which are all that it adds to its parameters. For a fixed belief, often `node` itself."""
    dates: Node | None = None
    """Where it stands for the years of a table's rows, how far through its span each lies, from 0 to 1.

    Every call that uses the same dates has the same `node`.
    """


@dataclass(frozen=True, eq=False)
class CorrelatedGroup:
    """Names the beliefs that one Gaussian copula joins."""

    names: tuple[str, ...]
    matrix: Floats
    """The correlation matrix of their normal scores."""


@dataclass(frozen=True, eq=False)
class QuestionNodes:
    """Holds the nodes of a question's log priors and log likelihoods."""

    hypotheses: tuple[str, ...]
    priors: tuple[Node, ...]
    likelihoods: tuple[tuple[Node, ...], ...]
    """By row of evidence and then by hypothesis, with all the items of a row multiplied."""
    totals: tuple[Node, ...]
    """By hypothesis, over all the rows."""
    items: tuple[Node, ...]
    ratios: tuple[bool, ...]
    """Whether each row holds ratios, which are scaled to sum to 1, as the priors are."""
    log_marginal: Node
    """The logarithm of the sum of prior × likelihoods."""
    weighs: bool
    """Whether `log_marginal` is among the plan's likelihoods."""


@dataclass(frozen=True, eq=False)
class Target:
    """A named node that can have a result."""

    name: str
    node: Node
    place: Place
    uses: tuple[str, ...]
    """The variables, columns and questions that must be sound for it, besides what they use in turn."""
    label: str = ""
    unit: str = ""
    formula: str = ""
    """A variable's, from which remedies are made."""
    filled: "Target | None" = None
    """Where empty cells leave some rows without a value: the same with 0 in those, which is what a run summarises."""
    blank: Node | None = None
    """In a filled target, 1 in the rows whose figures are to be left blank."""


@dataclass(eq=False)
class Plan:
    """The graph of a compiled document, read-only once compiled. Names are spelt as where they are defined."""

    compile_target: Callable[[str], Target] = field(init=False, repr=False)
    problems: list[Problem] = field(default_factory=list)
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)
    """The variables and posteriors, in the document's order, sound or not."""
    targets: dict[str, Target] = field(default_factory=dict)
    """By folded name: the sound variables, columns and posteriors."""
    uses: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each variable, column, question and observation, those that its formulas name."""
    checks: dict[str, Target] = field(default_factory=dict)
    """For each variable and question, the value that must be defined in every scenario."""
    blocked: dict[str, str] = field(default_factory=dict)
    """For each of `uses` that is not sound, the `where` of the problem that is to blame."""
    sizes: dict[str, tuple[int, Place]] = field(default_factory=dict)
    """For those of `uses` that work over axes, the most values that one step has in a scenario, and where."""
    suggested_units: dict[str, str] = field(default_factory=dict)
    """For variables that state no unit, the one that follows from their formula's parts."""
    beliefs: list[Belief] = field(default_factory=list)
    correlated: list[CorrelatedGroup] = field(default_factory=list)
    clashes: list[list[int]] = field(default_factory=list)
    """For each set of beliefs whose correlations cannot all hold, the numbers of those that clash."""
    joined: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """For each of the document's correlations, the beliefs that it names."""
    questions: dict[str, QuestionNodes] = field(default_factory=dict)
    likelihoods: list[Target] = field(default_factory=list)
    """The log likelihood of each observation that is on, and of each question whose evidence weighs the scenarios."""
    measurements: dict[str, tuple[Node, Node | None]] = field(default_factory=dict)
    """For each observation with a measured value, the log density of each row, and the mask of the rows that count."""
    observed: Target | None = None
    """The sum of `likelihoods`, where there are some and all are sound."""
    unobserved: str = ""
    """The `where` of a problem that keeps the observations from being applied."""
    chronologies: list[list[str]] = field(default_factory=list)
    """The names of the dates on each timeline."""

    def chronology_of(self, name: str) -> list[str]:
        """Returns the names of the dates that are on one timeline with `name`, or none if it is on none."""
        wanted = normalise_name(name.strip())
        return next((names for names in self.chronologies if wanted in map(normalise_name, names)), [])

    def target(self, text: str) -> Target:
        """Returns the target for a name or any formula. Raises `UserError`."""
        found = self.targets.get(normalise_name(text.strip()))
        if found is None:
            return self.compile_target(text)
        if found.uses[0] in self.blocked:
            raise BlockedError(self.blocked[found.uses[0]])
        return found

    def axes_of(self, text: str) -> tuple[Dimension, ...]:
        """Returns the axes of a name or formula, or none if it has an error."""
        try:
            return tuple(axis.dimension for axis in self.target(text).node.axes)
        except UserError:
            return ()

    def ancestors(self, names: Iterable[str]) -> list[str]:
        """Returns `names` and all that they depend on, each after what it uses."""
        return topological_order(names, lambda name: self.uses.get(name, ()))
