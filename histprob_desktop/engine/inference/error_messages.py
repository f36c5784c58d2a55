"""Says why observations cannot be applied: where, the cause, and a remedy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from histprob_desktop.engine.graph.elementwise_ops import quoted
from histprob_desktop.engine.graph.nodes import Node
from histprob_desktop.engine.inference.chain_state import Work, WorkLimit
from histprob_desktop.engine.inference.likelihood import Factors
from histprob_desktop.engine.inference.prior_predictive_check import Surprise
from histprob_desktop.engine.inference.sampler import generator
from histprob_desktop.engine.inference.tempering import Infeasible, Tempering
from histprob_desktop.engine.model_function import Coordinates
from histprob_desktop.engine.plan import Plan, Target
from histprob_desktop.engine.result_types import Floats, cell_text
from histprob_desktop.language.number_formatting import list_text
from histprob_desktop.problems import Fix, Problem

_MOST_NAMED = 5
_SCALES = (("k", 1e3), ("M", 1e6), ("bn", 1e9), ("%", 0.01))


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return list_text([*names[:_MOST_NAMED], f"{more:,} more"] if more > 1 else names)


def _row_text(node: Node, cell: int) -> str:
    return cell_text([axis.dimension for axis in node.axes], cell)


def _on_all(plan: Plan, message: str) -> Problem:
    assert plan.observed is not None
    return Problem("error", plan.observed.name, message, plan.observed.place)


def belief_names(plan: Plan, coordinates: Coordinates, marked: NDArray[np.bool_]) -> list[str]:
    """Returns the names of the beliefs that have a marked coordinate."""
    leaves = {leaf for leaf, rows in coordinates.rows.items() if marked[rows].any()}
    owners = (each.owner for each in plan.beliefs if not leaves.isdisjoint(Coordinates(each.sources).rows))
    return list(dict.fromkeys(owners))


def improbable(surprise: Surprise) -> Problem:
    """Returns the problem of a measurement that the beliefs all but rule out, with its likelier readings as fixes."""
    observation, node, value = surprise.term.observation, surprise.term.measurement, surprise.value
    assert node is not None
    readings = {f"{value:.12g}{suffix}": value * scale for suffix, scale in _SCALES}
    readings |= {f"{value * scale:.12g}": value * scale for scale in (1e-9, 1e-6, 1e-3, 100)}
    expected = float(f"{surprise.predictive.centre(surprise.cell):.3g}")
    # Where the error is wide, any value near 0 is possible, but is no likely reading.
    readings = {text: number for text, number in readings.items() if abs(number) > abs(expected) / 5}
    if value > 0 and value.is_integer():
        readings = {f"{value:.0f} BCE": 1 - value} | readings
    fixes = [
        Fix(f"I meant {text}", text)
        for text, number in (() if node.inputs[0].axes else readings.items())
        if min(surprise.predictive.rough_tails(upper, number)[surprise.cell] for upper in (False, True)) > 1e-3
    ]
    row = f" ({_row_text(node, surprise.cell)})" if node.axes else ""
    message = (
        f"The measured value {quoted(value)}{row} is far {'above' if surprise.upper else 'below'} what your beliefs "
        f"expect, which is around {quoted(expected)}: they give it less than one "
        "chance in a million. Check its scale and its era. If it is right, widen the beliefs or its error."
    )
    return Problem("error", observation.name, message, (*observation.place, "value"), None, tuple(fixes))


def never_holds(observation: Target) -> Problem:
    message = "This is false in every scenario, since nothing in it is uncertain. Correct it, or switch it off."
    return Problem("error", observation.name, message, observation.place)


def clash(factors: Factors, failing: Floats, seed: int, work: Work) -> Problem:
    """Returns the problem that names a smallest set of observations that cannot hold together (a deletion filter)."""
    parts = list(zip(factors.terms, factors.rows, factors.sums, strict=True))

    def clashing(observations: Sequence[Target]) -> Floats | None:
        rng, active = generator(seed, "clash"), [term for term in factors.terms if term.observation in observations]
        try:
            Tempering(factors, rng, work).satisfy(active, rng.standard_normal((factors.coordinates.size, 100)), True)
        except Infeasible as infeasible:
            return infeasible.failing
        return None

    def strained(shares: Floats) -> list[Target]:
        return list(dict.fromkeys(term.observation for term, rows, _ in parts if shares[rows].any()))

    kept = list(dict.fromkeys(term.observation for term in factors.terms))
    try:
        if len(few := strained(failing)) < len(kept) and (found := clashing(few)) is not None:
            kept, failing = few, found
        for each in list(kept):
            rest = [other for other in kept if other is not each]
            if rest and (found := clashing(rest)) is not None:
                kept, failing = rest, found
    except WorkLimit:
        pass  # The set still clashes, though a smaller one might.
    rows = [
        _row_text(term.node, cell)
        for term, own, sums in parts
        if term.node.axes and term.observation in kept
        for cell in np.flatnonzero(failing[own][sums.labels] > 0.05)[: 50 * _MOST_NAMED].tolist()
    ]
    at = f" The trouble is at {_some(list(dict.fromkeys(rows)))}." if rows else ""
    if len(kept) > 1:
        hold = "both hold, though either can alone" if len(kept) == 2 else "all hold, though any fewer of them can"
        message = (
            f"No scenario was found in which {list_text([each.name for each in kept])} {hold}.{at} "
            "Correct or switch off one of them, or widen the beliefs that they bind."
        )
    else:
        measured = any(term.measurement for term in factors.terms if term.observation is kept[0])
        advice = "Check that its values are possible (a count must be whole)" if measured else "Correct it"
        message = f"No scenario was found in which this holds.{at} {advice}, or widen the beliefs that it binds."
    return Problem("error", kept[-1].name, message, kept[-1].place)


def unsettled(plan: Plan, names: Sequence[str], effective: float, needed: float) -> Problem:
    """Returns the problem of quantities that do not get enough effective draws."""
    what = _some(names) or "the beliefs"
    reached = f"about {effective:,.0f} effective scenarios, where {needed:,.0f} are needed" if effective else ""
    return _on_all(
        plan,
        f"Independent searches did not agree on {what} within the limit on work{reached and f' ({reached})'}, so "
        "there are no figures. This happens when very different values fit the observations equally well, or when a "
        "measurement's error is tiny beside the beliefs. Narrow those beliefs to the answer that you hold possible, "
        "or give the measurements a wider error.",
    )


def beyond_beliefs(plan: Plan, names: Sequence[str]) -> Problem:
    return _on_all(
        plan,
        f"The observations drive {_some(names)} to values that your beliefs all but rule out: less than one chance in "
        "a million million. Check the observations' scale, or move those beliefs to cover what was observed.",
    )


def too_many(plan: Plan, size: int, most: int) -> Problem:
    return _on_all(
        plan,
        f"The observations depend on {size:,} separate uncertain values, and the most that can be learnt together is "
        f"{most:,}. Use fewer rows or longer periods, or give some of those values as plain numbers.",
    )
