"""Lowers a question to its posteriors within each scenario, and to the likelihood by which it weighs the scenarios."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.document import model
from histprob_desktop.document.question_edits import is_the_rest
from histprob_desktop.engine.compiling.axis_functions import reduce_over
from histprob_desktop.engine.compiling.formula_compiler import FormulaCompiler
from histprob_desktop.engine.compiling.plan_builder import Compiler
from histprob_desktop.engine.compiling.symbol_table import Definition
from histprob_desktop.engine.graph.elementwise_ops import EXP, Apply, require
from histprob_desktop.engine.graph.nodes import Node, Site, union_axes
from histprob_desktop.engine.graph.random_ops import LOG_ZERO, is_log_zero
from histprob_desktop.engine.graph.random_streams import CUBE, SMALLEST_BLOCK, Block
from histprob_desktop.engine.plan import QuestionNodes
from histprob_desktop.engine.running.cache import Cache
from histprob_desktop.engine.running.step_scheduler import Program
from histprob_desktop.language.number_formatting import literal, number_text
from histprob_desktop.language.odds_parser import read_plain
from histprob_desktop.language.parser import read_number
from histprob_desktop.problems import Fix, UserError

Cell = tuple[FormulaCompiler, Node]

_ROUNDING = 1e-12
_MAX_PILOT_CELLS = 10_000
_pilot_maxima = Cache(4096)


def _log(x: NDArray) -> NDArray:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(x), LOG_ZERO)


_LOG_PRIOR = Apply("log", _log, "A prior cannot be negative, but this one is {0}. Use a belief that stays above 0.")
_LOG_LIKELIHOOD = Apply(
    "log", _log, "A likelihood cannot be negative, but this one is {0}. Use a belief that stays above 0, such as pert."
)
_LOG_TOTAL = Apply("log total", lambda total: np.log(np.where(total > 0, total, 1.0)))
"""A total of 0 divides by 1, so that shares of nothing stay 0."""
_REST = Apply(
    "the rest",
    lambda others: np.where(others > 1 + _ROUNDING, np.nan, np.maximum(1 - others, 0)),
    "The other priors come to {0}, which leaves no rest. Keep them within 100%, or give this one a weight such as 1.",
    unchecked=True,
)
_COUNT = require("items", lambda n: (n >= 0) & (n < 1e15), "The number of items must be 0 or more, but is {0}.")
_WHERE_POSSIBLE = require(
    "possible",
    lambda _, best: ~is_log_zero(best),
    "The priors and the evidence rule out every hypothesis. Replace a 0 with a small likelihood, or add a hypothesis.",
)
_MAXIMUM = Apply("maximum", np.maximum)


def compile_question(compiler: Compiler, definition: Definition, formulas: list[FormulaCompiler]) -> list[Node]:
    """Returns the posterior of each hypothesis."""
    question: model.Question = definition.item
    formula = FormulaCompiler(compiler, definition.name, Site(definition.name, definition.place), "")
    size, cells = len(question.hypotheses), list(zip(formulas, compiler.compile_all(formulas), strict=True))
    _refuse_missing_percent_sign(compiler, cells[:size])
    priors = _log_priors(formula, question, cells[:size])
    rows, items, ratios = [], [], []
    for row, start in zip(question.evidence, range(size, len(cells), size + 1), strict=True):
        (counter, count), *likelihoods = cells[start : start + size + 1]
        _refuse_missing_percent_sign(compiler, likelihoods)
        once = not count.random and not count.axes and count.value == 1
        count = counter.node(_COUNT, [count])
        axes = union_axes(count.axes, *(node.axes for _, node in likelihoods))
        ratios.append(any(map(_is_ratio, likelihoods)) if row.ratio is None else row.ratio)
        if row.ratio is False:
            _notice_excess(compiler, likelihoods)
        logs = _logs(formula, _LOG_LIKELIHOOD, likelihoods, normalise=ratios[-1])
        rows.append(
            tuple(reduce_over(formula, log if once else formula.operate("*", log, count), axes) for log in logs)
        )
        items.append(reduce_over(formula, count, axes))
    totals = tuple(_sum(formula, [row[at] for row in rows] or [formula.constant(0)]) for at in range(size))
    joint = [formula.operate("+", prior, total) for prior, total in zip(priors, totals, strict=True)]
    best = reduce(lambda a, b: formula.node(_MAXIMUM, [a, b]), joint)
    odds = [formula.node(EXP, [formula.operate("-", each, best)]) for each in joint]
    whole = _sum(formula, odds)
    marginal = formula.operate("+", best, formula.node(_LOG_TOTAL, [whole]))
    compiler.plan.questions[definition.name] = QuestionNodes(
        hypotheses=tuple(hypothesis.name for hypothesis in question.hypotheses),
        priors=tuple(priors),
        likelihoods=tuple(rows),
        totals=totals,
        items=tuple(items),
        ratios=tuple(ratios),
        log_marginal=marginal,
        weighs=question.can_weigh and marginal.random,
    )
    divisor = formula.node(_WHERE_POSSIBLE, [whole, best])
    return [formula.operate("/", each, divisor) for each in odds]


def _refuse_missing_percent_sign(compiler: Compiler, cells: Sequence[Cell]) -> None:
    """Rejects a plain number above 1 beside a probability, such as 80 beside 50% or 1/20."""
    if not any("%" in formula.text or _is_proper_fraction(formula.text) for formula, _ in cells):
        return
    for formula, _ in cells:
        if "%" not in (text := formula.text.strip()) and (number := read_number(text) or 0) > 1:
            error = UserError(
                f"Beside a probability, {text} counts as {number_text(100 * number)}%. Add the % sign, or write all of "
                "them as plain weights, such as 3 and 1.",
                (0, len(formula.text)),
                [Fix(f"{text}%", f"{text}%"), Fix(f"Really {text}", literal(number, "%"))],
            )
            compiler.refuse(formula.site, error)


def _is_proper_fraction(text: str) -> bool:
    return "/" in text and 0 < (read_plain(text) or 0) < 1


def _notice_excess(compiler: Compiler, cells: Sequence[Cell]) -> None:
    for formula, node in cells:
        if "%" in formula.text and _maximum(formula, node) > 1 + _ROUNDING:
            message = "This probability can pass 100%. Use a belief with limits, such as pert or beta."
            compiler.notice(formula.site, message)


def _log_priors(formula: FormulaCompiler, question: model.Question, cells: list[Cell]) -> list[Node]:
    if wide := next((each for each, node in cells if node.axes), None):
        raise UserError(f"The {wide.site.where.partition(', ')[2]} lies over an axis. Pick one position, or sum it.")
    rest = [at for at, hypothesis in enumerate(question.hypotheses) if is_the_rest(hypothesis.prior)]
    if len(rest) > 1:
        raise UserError(f"Only one prior can be “{model.THE_REST}”. Give the others a probability.")
    for at in rest:
        own, others = cells[at][0], [node for _, node in cells[:at] + cells[at + 1 :]]
        cells[at] = own, own.node(_REST, [_sum(own, others)])
    return _logs(formula, _LOG_PRIOR, cells, normalise=True)


def _logs(formula: FormulaCompiler, log: Apply, cells: Sequence[Cell], normalise: bool) -> list[Node]:
    """Returns the logarithms of the cells, or of their shares of the total."""
    logs = [each.node(log, [node]) for each, node in cells]
    if not normalise:
        return logs
    total = formula.node(_LOG_TOTAL, [_sum(formula, [node for _, node in cells])])
    return [formula.operate("-", each, total) for each in logs]


def _is_ratio(cell: Cell) -> bool:
    """Returns whether a likelihood is the plain number 1, or can exceed 1."""
    formula, node = cell
    is_one = "%" not in formula.text and read_number(formula.text.strip()) == 1
    return is_one or _maximum(formula, node) > 1 + _ROUNDING


def _maximum(formula: FormulaCompiler, node: Node) -> float:
    """Returns the upper limit of a bounded belief, and otherwise the largest value in a pilot run with its own seed."""
    if not node.random:
        return float(np.fmax.reduce(node.value, axis=None))
    stated = (each.distribution for each in reversed(formula.compiler.plan.beliefs) if each.node is node)
    if (distribution := next(stated, None)) and np.isfinite(limit := float(np.max(distribution.support()[1]))):
        return limit
    if (kept := _pilot_maxima.get(node.key)) is None:
        program = Program([node])
        block = Block(0, 0, CUBE if program.peak_cells <= _MAX_PILOT_CELLS else SMALLEST_BLOCK)
        kept = _pilot_maxima.put(node.key, float(np.fmax.reduce(program.run(block).values[node], axis=None)), 1)
    return kept


def _sum(formula: FormulaCompiler, nodes: Sequence[Node]) -> Node:
    return reduce(lambda a, b: formula.operate("+", a, b), nodes)
