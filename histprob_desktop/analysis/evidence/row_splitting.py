"""Splits rows of evidence that lie over an axis or a table into one row for each position."""

from collections.abc import Iterator
from itertools import product
from math import prod

from msgspec.structs import replace

from histprob_desktop.analysis.evidence.hypothesis_posterior import QuestionPosterior
from histprob_desktop.analysis.evidence.verdict_summary import row_name
from histprob_desktop.document import edits
from histprob_desktop.document.model import Document, Evidence, Variable
from histprob_desktop.engine.result_types import Dimension, pick_text

MAX_ITEMS = 1000


def split_rows(posterior: QuestionPosterior) -> QuestionPosterior | None:
    """Returns the posterior with a row for each position, or None if that makes more than `MAX_ITEMS` rows.

    A row with a count stays whole. The rows that are split draw afresh, from the same beliefs.
    """
    document, simulator, rows = posterior.document, posterior.simulator, list(posterior.question.evidence)
    for at, row in enumerate(rows):
        if posterior.items[at] != 1 or row.count.strip() != "1":
            document, rows[at] = _move_cells_to_variables(document, replace(row, ratio=posterior.ratios[at]))
    if tuple(rows) == posterior.question.evidence:
        return posterior if len(rows) <= MAX_ITEMS else None
    plan = simulator.plan(document)
    axes = [
        {} if row is original else {name: plan.axes_of(name) for name in (row.count, *row.likelihoods.values())}
        for row, original in zip(rows, posterior.question.evidence, strict=True)
    ]
    if sum(prod(map(len, _union_of_axes(cells))) for cells in axes) > MAX_ITEMS:
        return None
    if not any(map(_union_of_axes, axes)):
        return posterior
    split = [
        part
        for at, (original, cells) in enumerate(zip(posterior.question.evidence, axes, strict=True))
        for part in (
            _rows_by_position(rows[at], row_name(posterior.question, at), cells)
            if _union_of_axes(cells)
            else [original]
        )
    ]
    document = edits.put(document, ("questions", posterior.index, "evidence"), tuple(split))
    return QuestionPosterior(document, posterior.index, simulator, posterior.control)


def _move_cells_to_variables(document: Document, row: Evidence) -> tuple[Document, Evidence]:
    """Moves each cell into a variable, so that the plan tells its axes and its positions can be picked."""
    names = []
    for formula in (row.count or "1", *row.likelihoods.values()):
        document = edits.add_variable(document, Variable(f"cell_{len(document.variables)}_of_evidence", formula))
        names.append(document.variables[-1].name)
    return document, replace(row, count=names[0], likelihoods=dict(zip(row.likelihoods, names[1:], strict=True)))


def _union_of_axes(cells: dict[str, tuple[Dimension, ...]]) -> list[Dimension]:
    return list({axis.name: axis for axes in cells.values() for axis in axes}.values())


def _rows_by_position(row: Evidence, label: str, cells: dict[str, tuple[Dimension, ...]]) -> Iterator[Evidence]:
    spanned = _union_of_axes(cells)
    for position in product(*(range(len(axis)) for axis in spanned)):
        index = {axis.name: at for axis, at in zip(spanned, position, strict=True)}
        picks = {name: pick_text(name, axes, (index[axis.name] for axis in axes)) for name, axes in cells.items()}
        where = ", ".join(axis.labels[at] for axis, at in zip(spanned, position, strict=True))
        likelihoods = {hypothesis: picks[name] for hypothesis, name in row.likelihoods.items()}
        yield Evidence(f"{label}: {where}", count=picks[row.count], likelihoods=likelihoods, ratio=row.ratio)
