"""Linear forms in numbered unknowns, and inequalities made of them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from histprob_desktop.problems import Place


@dataclass(frozen=True, eq=False)
class Linear:
    """A constant plus a multiple of each unknown. Forms can be added, subtracted and scaled inside NumPy's arrays."""

    terms: Mapping[int, float]
    constant: float = 0.0

    def __add__(self, other: "Linear") -> "Linear":
        terms = dict(self.terms)
        for unknown, factor in other.terms.items():
            terms[unknown] = terms.get(unknown, 0.0) + factor
        return Linear({unknown: factor for unknown, factor in terms.items() if factor}, self.constant + other.constant)

    def __mul__(self, by: float) -> "Linear":
        return Linear({unknown: factor * by for unknown, factor in self.terms.items() if by}, self.constant * by)

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other * -1.0

    @property
    def unknown(self) -> int | None:
        """Returns the number of the unknown, if the form is one unknown and nothing else."""
        alone = list(self.terms.values()) == [1] and not self.constant
        return next(iter(self.terms)) if alone else None

    @property
    def key(self) -> Hashable:
        """Returns a key that is the same for equal forms."""
        return frozenset(self.terms.items()), self.constant

    @property
    def is_difference(self) -> bool:
        """Returns whether the form has one unknown, or the difference of two."""
        return len(self.terms) < 2 or (len(self.terms) == 2 and sum(self.terms.values()) == 0)


@dataclass(frozen=True)
class StatedLimit:
    """Something that the user stated: an observation, or one limit of a belief."""

    where: str
    place: Place


@dataclass(frozen=True, eq=False)
class Inequality:
    """Says that `form` is at least 0, or if `strict` above it."""

    form: Linear
    statement: StatedLimit
    strict: bool = False
