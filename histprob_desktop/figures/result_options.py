"""The display options of a result's chart, and their conversion to and from a saved figure."""

from dataclasses import dataclass, field, fields

from histprob_desktop.document.model import Figure
from histprob_desktop.engine.result_types import Result
from histprob_desktop.figures.figure_options import option_error, read_options
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import UserError

MARKS = {"mean": "Mean", "median": "Median", "mode": "Most likely", "point": "Point estimate"}
"""The figures of a summary that can be marked, by the names of their options."""


@dataclass(frozen=True)
class ResultOptions:
    """Holds the display options of a result's chart."""

    cumulative: bool = False
    log: bool | None = None
    """With None, the scale is logarithmic where the tail is long."""
    shortest: bool = False
    pieces: bool = True
    """Where peaks are separate, the interval is the highest-density set."""
    mean: bool | None = None
    median: bool | None = None
    """With None, the mean or the median is marked if the result's sentence gives it."""
    mode: bool = False
    point: bool = False
    published: bool = True
    below: bool = False
    """The threshold reads off the chance of less, not of more."""
    scenarios: bool = True
    ranked: bool = False
    """Rows go in the order of their medians."""
    overview: bool = False
    """All rows are squeezed into view."""
    series: str = ""
    """"overlaid", "stacked", "pyramid" or "single", for several groups or rows along an axis."""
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
        picks = {key: int(key[3:]) for key in figure.options if key.startswith("at_") and key[3:].isdecimal()}
        for key in figure.options.keys() - picks.keys() - {each.name for each in fields(ResultOptions)}:
            raise option_error(key, "there is none of that name")
        at, threshold = {axis: str(figure.options[key]) for key, axis in picks.items()}, figure.options.get("threshold")
        number = read_number(threshold) if isinstance(threshold, str) else None
        return read_options(figure, ResultOptions, at=at, threshold=threshold if number is None else number)

    def slice_of(self, result: Result) -> tuple[int, ...]:
        """Returns a position on each axis of `result`. The one on the axis `along` is not used."""
        if not 0 <= self.along < len(result.axes):
            raise UserError(
                f"“{result.name}” no longer has the axis that this figure runs along. Save the figure afresh."
            )
        index = []
        for number, axis in enumerate(result.axes):
            label = None if number == self.along else self.at.get(number)
            if label is not None and label not in axis.labels:
                raise UserError(f"This figure shows “{label}”, which is no longer in “{axis.name}”. Save it afresh.")
            index.append(0 if label is None else axis.labels.index(label))
        return tuple(index)
