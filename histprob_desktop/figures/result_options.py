"""The ways in which a result can be shown, and how a saved figure keeps them."""

from dataclasses import dataclass, field, fields

from histprob_desktop.document.model import Figure
from histprob_desktop.engine.results import Result
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import Mistake

MARKS = {"mean": "Mean", "median": "Median", "mode": "Most likely", "point": "Point estimate"}
"""The figures of a summary that can be marked, by the names of their options."""


@dataclass(frozen=True)
class ResultOptions:
    cumulative: bool = False
    log: bool = False
    shortest: bool = False
    mean: bool = True
    median: bool = True
    mode: bool = True
    point: bool = True
    published: bool = True
    below: bool = False
    """The threshold reads off the chance of less, not of more."""
    scenarios: bool = True
    ranked: bool = False
    """Rows go in the order of their medians."""
    overview: bool = False
    """All rows are squeezed into view."""
    threshold: float | None = None
    along: int = 0
    """Which of several axes the chart runs along."""
    at: dict[int, str] = field(default_factory=dict)
    """For each other axis, the label of the position that is shown."""

    def figure(self, target: str) -> Figure:
        options: dict[str, str | float | bool] = {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if each.name != "at" and getattr(self, each.name) != each.default
        }
        return Figure(targets=(target,), options=options | {f"at_{axis}": label for axis, label in self.at.items()})

    @staticmethod
    def of(figure: Figure) -> "ResultOptions":
        switches = {each.name for each in fields(ResultOptions) if isinstance(each.default, bool)}
        found: dict = {"at": {}}
        for key, value in figure.options.items():
            number = read_number(value) if isinstance(value, str) else value
            if key in switches and isinstance(value, bool):
                found[key] = value
            elif key in ("threshold", "along") and number is not None:
                found[key] = float(number) if key == "threshold" else int(number)
            elif key.startswith("at_") and key[3:].isdecimal():
                found["at"][int(key[3:])] = str(value)
            else:
                raise Mistake(
                    f"The figure “{figure.name}” has an option that cannot be read: “{key}”. Correct it in the "
                    "project file, or delete the figure and save it afresh."
                )
        return ResultOptions(**found)

    def slice_of(self, result: Result) -> tuple[int, ...]:
        """A position on each axis of `result`. The one on the axis `along` means nothing."""
        if not 0 <= self.along < len(result.axes):
            raise Mistake(
                f"“{result.name}” no longer has the axis that this figure runs along. Save the figure afresh."
            )
        index = []
        for number, axis in enumerate(result.axes):
            label = None if number == self.along else self.at.get(number)
            if label is not None and label not in axis.labels:
                raise Mistake(f"This figure shows “{label}”, which is no longer in “{axis.name}”. Save it afresh.")
            index.append(0 if label is None else axis.labels.index(label))
        return tuple(index)
