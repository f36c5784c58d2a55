"""What the worker hands to the panels."""

from collections.abc import Sequence
from dataclasses import dataclass

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart import Chart
from histprob_desktop.problems import Place, Span


@dataclass(frozen=True)
class Row:
    """An input in a chart or table: where it is stated, and its figures in words."""

    place: Place
    span: Span | None
    details: str


@dataclass(frozen=True)
class View:
    chart: Chart | None
    figure: Figure | None
    sentences: Sequence[str]
    notes: Sequence[str]
    rows: Sequence[Row] = ()
    trouble: str = ""
    """Why there is no chart."""


@dataclass(frozen=True)
class Findings:
    shares: View
    tornado: View
    table: View
    cells: Sequence[Sequence[str]]
    """Of the table, with the headings first."""
    rough: bool
    """It is a first picture, and a second look would give a sharper one."""


@dataclass(frozen=True)
class Scatter:
    view: View
    inputs: Sequence[str]
    others: Sequence[str]
    against: str


@dataclass(frozen=True)
class Nothing:
    """The chosen quantity has no inputs to tell apart."""

    title: str
    text: str
    outputs: Sequence[str]
    """Results to offer in its place."""
