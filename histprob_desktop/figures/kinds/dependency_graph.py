"""Draws the model as a dependency graph, with its correlations."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct

from histprob_desktop.analysis.correlation_consistency import rank_text
from histprob_desktop.analysis.diagram_layout import GraphLayout, Point, lay_out
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import Document, Figure
from histprob_desktop.figures.chart_spec import Arrow, Box, Chart, ColourRole, Layer, PointLabel, Scale
from histprob_desktop.figures.figure_options import read_options
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_WIDTH, _HEIGHT = 0.7, 0.66
_MOST_BOXES = 300
_MOST_ARCS = 40
_LONGEST_LINE = 20
_INKS: dict[str, ColourRole] = {
    "Belief": 0,
    "Formula": "muted",
    "Result": 1,
    "Table or axis": 2,
    "Has a mistake": "accent",
}

Sources = Mapping[str, list[str]]


class DiagramOptions(Struct):
    """Holds the options of the diagram."""

    show: Literal["all", "feeding", "near"] = "all"
    """With a target, "feeding" is all that leads to it, and "near" its neighbours."""


def draw(figure: Figure, document: Document, simulator: "Simulator", control: TaskContext) -> Chart:
    return diagram(figure, document, simulator)


def diagram(figure: Figure, document: Document, simulator: "Simulator", selected: str = "") -> Chart:
    plan = simulator.plan(document)
    needed = {name for used in plan.uses.values() for name in used}
    idle = {table.name for table in document.tables} | {axis.name for axis in document.axes}
    idle |= {f"{table.name}.{column.name}" for table in document.tables for column in table.columns}
    sources = {name: list(used) for name, used in plan.uses.items() if used or name in needed or name not in idle}
    selected = selected if selected in sources else selected.partition(".")[0]
    if not sources:
        raise UserError("Add a belief or a formula under Variables. The diagram then shows which quantity feeds which.")
    arcs = _correlation_edges(document, sources)
    show, centre = read_options(figure, DiagramOptions).show, figure.targets[0] if figure.targets else ""
    centre = centre if centre in sources else centre.partition(".")[0]
    whole = show == "all" or centre not in sources
    chosen = list(sources) if whole else _neighbourhood(centre, sources, arcs, show == "near")
    notes = [f"Only {_MOST_BOXES} of {len(chosen):,} quantities are shown."] if len(chosen) > _MOST_BOXES else []
    kept = set(chosen[:_MOST_BOXES])
    layout = lay_out(
        {name: [other for other in used if other in kept] for name, used in sources.items() if name in kept}
    )
    arcs = {pair: rank for pair, rank in arcs.items() if kept.issuperset(pair)}
    if len(arcs) > _MOST_ARCS:
        notes.append(f"Of {len(arcs):,} correlations, only those of the selected belief are drawn.")
        arcs = {pair: rank for pair, rank in arcs.items() if (selected or centre) in pair}

    layers: list[Layer] = []
    for (source, name), via in sorted(layout.routes.items(), key=lambda route: selected in route[0]):
        near = selected in (source, name)
        x, y = _route(layout.places[source], via, layout.places[name])
        layers.append(Arrow(x, y, ink="text" if near else "muted", opacity=1 if near else 0.6))
    for pair, rank in arcs.items():
        layers += _arc(layout, pair, rank, labelled=len(arcs) <= 12)
    beliefs = {belief.name for belief in plan.beliefs if belief.whole}
    faulty = {problem.where.partition("[")[0] for problem in plan.problems if problem.severity == "error"}
    variables = {variable.name: variable for variable in document.variables}
    questions = {question.name for question in document.questions}
    titles = Titles(document)
    observed = {f"Observation {number}": each.label for number, each in enumerate(document.observations, 1)}
    texts = {name: _wrapped(observed.get(name) or titles(name)) for name in kept}
    for name, (column, height) in layout.places.items():
        variable = variables.get(name)
        if name in faulty:
            kind = "Has a mistake"
        elif variable is None:
            kind = "Result" if name in questions else "Table or axis" if name in idle else "Formula"
        else:
            kind = "Result" if variable.output else "Belief" if name in beliefs else "Formula"
        tip = "\n".join(filter(None, [variable.label, f"{name} = {variable.formula[:300]}"])) if variable else name
        box = Box(column, height, _WIDTH, _HEIGHT, texts[name], name, selected=name == selected, tip=tip)
        layers.append(replace(box, ink=_INKS[kind], name=kind))

    last = max(column for column, _ in layout.places.values())
    longest = max(len(line) for text in texts.values() for line in text.split("\n"))
    row = max(2.4, 1.5 * max(len(text.splitlines()) for text in texts.values()))
    # A small model would otherwise be blown up to fill the plot.
    spare_x, spare_y = max(0.0, (1.6 - last) / 2), max(0.0, (21.6 / row - layout.height) / 2)
    return Chart(
        Scale(
            -(0.8 if arcs else 0.45) - spare_x, last + 0.45 + spare_x, hidden=True, room=np.clip(0.6 * longest, 6, 11)
        ),
        Scale(layout.height + 0.5 + spare_y, -0.5 - spare_y, hidden=True, room=row),
        layers,
        note=" ".join(notes),
        description=f"A diagram of {len(kept)} quantities, each with arrows from those that it is worked out from.",
    )


def _wrapped(title: str) -> str:
    """Breaks a long title into at most three lines of about one length."""
    width = min(max(len(title) // 2 + 4, 14), _LONGEST_LINE)
    return textwrap.fill(title, width, max_lines=3, placeholder="…", break_long_words=False)


def _correlation_edges(document: Document, sources: Sources) -> dict[tuple[str, str], float]:
    """Returns the correlations between boxes. A cell belongs to its column's box, which may so be joined to itself."""
    known = {normalise_name(name): name for name in sources}
    arcs = {}
    for correlation in document.correlations:
        ends = (correlation.within or correlation.a, correlation.within or correlation.b)
        a, b = (known.get(normalise_name(end.partition("[")[0].strip())) for end in ends)
        if a and b and correlation.rank:
            arcs[a, b] = correlation.rank
    return arcs


def _neighbourhood(centre: str, sources: Sources, arcs: Mapping[tuple[str, str], float], near: bool) -> list[str]:
    """Returns the quantities around `centre`, the nearest first."""
    found = dict.fromkeys([centre, *sources[centre]])
    if near:
        found |= dict.fromkeys(name for name, used in sources.items() if centre in used)
        return list(found | dict.fromkeys(name for pair in arcs if centre in pair for name in pair))
    names = list(found)
    for name in names:
        fresh = [other for other in sources[name] if other not in found]
        found |= dict.fromkeys(fresh)
        names += fresh
    return names


def _route(start: Point, via: tuple[Point, ...], end: Point) -> tuple[list[float], list[float]]:
    """Returns an arrow's path, which is level beside the boxes and curves only between columns."""
    if end[0] <= start[0]:
        along = np.linspace(0, 1, 16)
        dip = _HEIGHT / 2 + 0.5 * np.sin(np.pi * along) ** 0.6
        return list(start[0] + (end[0] - start[0]) * along), list(start[1] + (end[1] - start[1]) * along + dip)
    # The points crowd towards the ends, where the bends are.
    along = (1 - np.cos(np.linspace(0, np.pi, 15))) / 2
    ease = along**2 * (3 - 2 * along)
    # Arrows arrive a little apart, on the side that they come from.
    arrival = end[1] + 0.3 * _HEIGHT * np.tanh(((start, *via)[-1][1] - end[1]) / 2)
    x, y, here = [], [], start
    for there in (*via, (end[0], arrival)):
        x += list(here[0] + _WIDTH / 2 + (0.94 - _WIDTH) * along)
        y += list(here[1] + (there[1] - here[1]) * ease)
        here = there
    return [*x, end[0] - _WIDTH / 2], [*y, arrival]


def _arc(layout: GraphLayout, pair: tuple[str, str], rank: float, labelled: bool) -> list[Layer]:
    (x0, y0), (x1, y1) = sorted((layout.places[name] for name in pair), key=lambda place: place[1])
    along = np.linspace(0, 1, 21)
    bow = 0.1 + 0.2 * np.tanh((y1 - y0) / 4)
    x = x0 + (x1 - x0) * along - _WIDTH / 2 - bow * np.sin(np.pi * along).clip(0) ** 0.7
    y = y0 + 0.12 + (y1 - y0 - 0.24) * along
    arc = Arrow(x, y, head=False, dashed=True, width=1 + abs(rank), ink=3, name="Correlation")
    return [arc, PointLabel(x[10], y[10], rank_text(rank), "left", ink=3)] if labelled else [arc]
