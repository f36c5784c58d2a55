"""Defines the data that the worker hands to the sensitivity panels."""

from collections.abc import Sequence
from dataclasses import dataclass

from histprob_desktop.document.model import Figure
from histprob_desktop.figures.chart_spec import Chart
from histprob_desktop.problems import Place, Span


@dataclass(frozen=True)
class InputRow:
    """Holds where an input in a chart or table is stated, and its figures in words."""

    place: Place
    span: Span | None
    details: str


@dataclass(frozen=True)
class ChartContent:
    """Holds one page's chart, with the sentences and notes that go under it."""

    chart: Chart | None
    figure: Figure | None
    sentences: Sequence[str]
    notes: Sequence[str]
    rows: Sequence[InputRow] = ()
    trouble: str = ""
    """Why there is no chart."""


@dataclass(frozen=True)
class SobolContent:
    """Holds the three pages that show a result's Sobol' indices."""

    shares: ChartContent
    tornado: ChartContent
    table: ChartContent
    cells: Sequence[Sequence[str]]
    """The table's cells, with the headings first."""
    ranked: Sequence[str]
    """The inputs' names, with the strongest first."""
    rough: bool
    """Whether it is a first picture, which a second pass would sharpen."""


@dataclass(frozen=True)
class ScatterContent:
    """Holds a scatter plot and the quantities that may go along its axis."""

    view: ChartContent
    inputs: Sequence[str]
    others: Sequence[str]
    against: str


@dataclass(frozen=True)
class WhatIfContent:
    """Holds a What if chart, and what its controls offer."""

    view: ChartContent
    choices: Sequence[Sequence[str]]
    """The beliefs, the fixed values and the computed quantities."""
    chosen: str
    limits: tuple[str, str] = ("", "")
    probability: bool = False
    cells: Sequence[Sequence[str]] = ()
    rough: bool = False


@dataclass(frozen=True)
class EmptyContent:
    """Explains that the chosen quantity has no inputs to tell apart."""

    title: str
    text: str
    outputs: Sequence[str]
    """Results to offer in its place."""
