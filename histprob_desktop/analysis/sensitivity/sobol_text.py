"""Puts Sobol' indices into words, for the window, the command and the report."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.analysis.correlation_consistency import rank_text
from histprob_desktop.analysis.sensitivity.input_discovery import ModelInput
from histprob_desktop.analysis.sensitivity.partial_variances import IndexEstimate
from histprob_desktop.analysis.sensitivity.sobol import SobolResult
from histprob_desktop.analysis.sensitivity.sobol_estimator import SobolIndex
from histprob_desktop.analysis.sensitivity.variance_scales import ScaleName
from histprob_desktop.engine.result_types import Result
from histprob_desktop.language.number_formatting import names_text, number_text

UNDETECTED = "too small to detect"
HEADINGS = "Input", "Share alone", "With interactions", "Rank correlation"
_NAMED = 3
_WORTH_NAMING = 0.01


def share_text(estimate: IndexEstimate, *, noise: bool = False) -> str:
    """Returns a share as in "62%". With `noise`, twice the standard error follows where it reaches the last digit."""
    if not estimate.detected:
        return UNDETECTED
    value, margin = 100 * estimate.value, 200 * estimate.error
    if value < 0.05:
        return "under 0.1%"
    digits = int(value < 9.95 and margin < 1)
    return (
        "at least " * estimate.least
        + f"{value:.{digits}f}%"
        + (f" ± {margin:.{digits}f}" if noise and round(margin, digits) else "")
    )


def table_rows(found: SobolResult) -> list[tuple[str, ...]]:
    """Returns the cells that go under `HEADINGS`."""
    return [
        (
            share.name,
            share_text(share.first, noise=True),
            "–" if share.total is None else share_text(share.total, noise=True) + " (its set)" * bool(share.partners),
            "–" if share.rank is None else rank_text(share.rank),
        )
        for share in found.shares
    ]


def mean_name(result: Result, scale: ScaleName) -> str:
    """Returns what a mean on this scale is called, in the result's own units."""
    return "probability" if result.event else {"plain": "mean", "log": "geometric mean", "rank": "typical value"}[scale]


def scale_phrase(scale: ScaleName) -> str:
    return "" if scale == "plain" else f" on a {scale} scale"


def value_text(member: ModelInput, value: float, among: ArrayLike) -> str:
    """Returns one of the input's values, with the digits that tell it from the others."""
    if member.shown.kind == "event":
        return "true" if value else "false"
    if value % 1 == 0 and abs(value) < 1e6:
        return number_text(value, member.unit)
    low, high = float(np.min(among)), float(np.max(among))
    # Near 0, a quantity that may have either sign needs no more decimals than elsewhere.
    error = (high - low) / 100 if low < 0 < high else None
    return number_text(value, member.unit, spread=high - low, error=error, short=True)


def phrase(member: ModelInput, called: Callable[[str], str]) -> str:
    """Returns the input's phrase for sentences, with its name given by `called`."""
    return member.phrase.removesuffix(member.name) + called(member.name)


def constant_sentence(result: Result) -> str:
    return f"{result.name} is the same in every scenario, so there is no uncertainty to explain."


def headline(found: SobolResult, called: Callable[[str], str] = str) -> str:
    """Returns a sentence on the leading inputs. Here and below, `called` gives the words for a name."""
    name = called(found.result.name) + scale_phrase(found.scale)
    if not found.shares:
        return constant_sentence(found.result)
    leading = [share for share in found.shares if share.first.detected][:_NAMED]
    if not leading:
        return f"No input, taken alone, accounts for a share of the uncertainty in {name} that can be detected."
    first, others = leading[0], [share for share in leading[1:] if share.first.value >= _WORTH_NAMING]
    # A belief inside the result's own formula has the result's name.
    subject = f"The belief in {called(first.name)}" if first.input.phrase != first.name else called(first.name)
    sentence = f"{subject} accounts for {share_text(first.first)} of the uncertainty in {name}"
    return (
        sentence
        + "".join(
            f"{', and' if share is others[-1] else ','} {called(share.name)} for {share_text(share.first)}"
            for share in others
        )
        + "."
    )


def scale_note(found: SobolResult, called: Callable[[str], str] = str) -> str:
    suited = found.suited
    name = called(found.result.name)
    reason = f"A few extreme scenarios make up much of the variance of {name}, so " * (suited != "plain")
    if found.scale == "plain":
        return reason and f"{reason}these shares are unreliable. Use the {suited} scale."
    return f"{reason}{'shares' if reason else 'Shares'} are measured on a {found.scale} scale."


def notes(
    found: SobolResult, shown: Sequence[SobolIndex] | None = None, called: Callable[[str], str] = str
) -> list[str]:
    """Returns what a reader must know in order not to misread the shares, or those of them that are `shown`."""
    if not found.shares:
        return []
    shown = found.shares if shown is None else shown
    said = [scale_note(found, called)]
    if found.observed:
        said.append("Observations tie the inputs together, so shares may overlap, and there are no totals.")
    if correlated := [called(share.name) for share in shown if share.partners]:
        total = "" if found.observed else ", and a correlated set has one total"
        said.append(
            f"The share of a correlated input ({names_text(correlated)}) includes what it tells of its partners, so "
            f"shares need not add up to 100%{total}."
        )
    elif not found.observed and not any(share.partners for share in found.shares):
        rest = 1 - sum(share.first.value for share in found.shares)
        if rest > max(0.05, 3 * sum(share.first.error**2 for share in found.shares) ** 0.5):
            said.append(f"About {rest:.0%} comes from inputs acting together.")
    if nested := [phrase(share.input, called) for share in shown if share.input.nested]:
        said.append(f"For {names_text(nested)}, uncertain parameters are counted apart, as inputs of their own.")
    if found.rough:
        said.append("This is a first picture: a sharper one is on its way.")
    elif found.shortened:
        said.append(f"To save time, this is from the first {found.scenarios:,} scenarios.")
    return [note for note in said if note]


def details(share: SobolIndex) -> str:
    """Returns a line for each of the input's figures, with their technical names."""
    lines = [share.name, f"Alone (first-order index): {share_text(share.first, noise=True)}"]
    if share.total:
        company = f"with {names_text(share.partners)}" if share.partners else "with interactions"
        lines.append(f"In all, {company} (total index): {share_text(share.total, noise=True)}")
    if share.rank is not None:
        lines.append(f"Rank correlation with the result: {rank_text(share.rank)}")
    return "\n".join(lines)
