"""Declares every family of distributions once, for checking, completion, help, the reference and the belief form."""

from collections.abc import Callable
from dataclasses import replace

from histprob_desktop.beliefs import (
    discrete,
    location_scale,
    moment_matching,
    negbinom_hypergeometric,
    parameter_constraints,
    percentile_fits,
    radiocarbon,
)
from histprob_desktop.beliefs.array_helpers import open_limits
from histprob_desktop.beliefs.calibration_curves import CURVES
from histprob_desktop.beliefs.distribution import Distribution
from histprob_desktop.beliefs.family import (
    Choice,
    Constraint,
    Family,
    FamilyParameter,
    Parameterisation,
    define_family,
    parameterisation,
)
from histprob_desktop.beliefs.mixture import Mixture
from histprob_desktop.beliefs.nonparametric import PiecewiseUniform, QuantileSpline
from histprob_desktop.beliefs.parameter_constraints import (
    countable,
    not_negative,
    ordered,
    positive,
    probability,
    whole,
)
from histprob_desktop.beliefs.truncation import truncate
from histprob_desktop.beliefs.widened_distribution import Widened

_MIN = FamilyParameter("min", "Minimum", position=True)
_MODE = FamilyParameter("mode", "Most likely value", position=True)
_MAX = FamilyParameter("max", "Maximum", position=True)
_MEAN = FamilyParameter("mean", "Mean", position=True)
_SD = FamilyParameter("sd", "Standard deviation", width=True)
_P = FamilyParameter("p", "Probability", probability=True)
_SHAPE = FamilyParameter("shape", "Shape", shape=True)
_SCALE = FamilyParameter("scale", "Scale")
_WEIGHT = FamilyParameter("weight", "Weight on the most likely value", "4", by_name=True)
_DISTRIBUTION = FamilyParameter("distribution", "Distribution", inline=True)
_LIMITS = (replace(_MIN, default="", by_name=True), replace(_MAX, default="", by_name=True))
_P5, _P50, _P95 = (FamilyParameter("", "", by_name=True, position=True).at_level(level) for level in (0.05, 0.5, 0.95))
_CURVES = tuple(Choice(name, curve.label, curve.suits) for name, curve in CURVES.items())
_LABORATORY = (
    FamilyParameter("error", "Error (±)", measured=True),
    FamilyParameter("curve", "Curve", '"intcal20"', by_name=True, choices=_CURVES),
    FamilyParameter("offset", "Reservoir offset (ΔR)", "0", by_name=True, measured=True),
    FamilyParameter("offset_error", "Error of the offset (±)", "0", by_name=True, measured=True),
)
_DISAGREEMENT = FamilyParameter(
    "disagreement",
    "If they disagree",
    '"refuse"',
    by_name=True,
    choices=(
        Choice("refuse", "Refuse them", "the ages must pass the test"),
        Choice("widen", "Widen the error", "if the test fails, the error grows to cover the ages' scatter"),
    ),
)
_FIXED_AGES = (
    "Calibration needs fixed numbers, and this is uncertain. Give an offset's uncertainty as "
    "offset_error=. For an offset that several dates share, observe each age with radiocarbon_age."
)

_LABORATORY_RULES = (
    parameter_constraints.at_least_one("error", "Give the laboratory's error in years, such as 30"),
    not_negative("offset_error"),
)
_SHAPED = (positive("shape"), not_negative("scale"))
_RISING = ordered("p5", "p95")
_ABOVE_ZERO = positive("p5", remedy="Give a larger value, or choose a family that reaches 0, such as pert")

_ABSOLUTE, _PLAUSIBLE, _PARAMETERS = "Absolute limits", "Plausible limits", "Parameters"


def _two_percentiles(build: Callable[..., Distribution], *checks: Constraint) -> Parameterisation:
    return parameterisation(_PLAUSIBLE, build, (_P5, _P95), *checks, _RISING)


_DECLARED = (
    define_family(
        "pert",
        "PERT",
        "pert(40M, 65M, 100M)",
        parameterisation(
            _ABSOLUTE,
            location_scale.pert,
            (_MIN, _MODE, _MAX, _WEIGHT),
            ordered("min", "mode", "max"),
            not_negative("weight"),
        ),
        parameterisation(
            _PLAUSIBLE,
            percentile_fits.pert,
            (_P5, replace(_MODE, by_name=True), _P95, _WEIGHT),
            _RISING,
            positive("weight"),
            percentile_fits.mode_in_reach(location_scale.pert_shape, "weight"),
            open_ends=True,
        ),
        summary="A smooth hill between two limits, highest at the most likely value.",
        suits="You have a best guess, and values near the limits would surprise you.",
    ),
    define_family(
        "triangle",
        "Triangle",
        "triangle(40M, 65M, 100M)",
        parameterisation(_ABSOLUTE, location_scale.triangle, (_MIN, _MODE, _MAX), ordered("min", "mode", "max")),
        parameterisation(
            _PLAUSIBLE,
            percentile_fits.triangle,
            (_P5, replace(_MODE, by_name=True), _P95),
            _RISING,
            percentile_fits.mode_in_reach(percentile_fits.triangle_shape),
            open_ends=True,
        ),
        summary="Rises in a straight line to the most likely value, and falls in another.",
        suits="You have a best guess, but want more weight near the limits than PERT gives.",
    ),
    define_family(
        "uniform",
        "Uniform",
        "uniform(40M, 100M)",
        parameterisation(_ABSOLUTE, location_scale.uniform, (_MIN, _MAX), ordered("min", "max")),
        _two_percentiles(percentile_fits.uniform),
        summary="Every value between two limits is equally likely.",
        suits="You know the limits, and have no reason to favour any value between them.",
    ),
    define_family(
        "trapezoid",
        "Trapezoid",
        "trapezoid(40M, 55M, 75M, 100M)",
        parameterisation(
            _ABSOLUTE,
            location_scale.trapezoid,
            (
                _MIN,
                FamilyParameter("left", "Start of the likeliest range", position=True),
                FamilyParameter("right", "End of the likeliest range", position=True),
                _MAX,
            ),
            ordered("min", "left", "right", "max"),
        ),
        summary="Level over a likeliest range, and falling in straight lines to two limits.",
        suits="Your best guess is a range, not a single value.",
    ),
    define_family(
        "normal",
        "Normal",
        "normal(165, 6)",
        parameterisation(
            "Mean and spread",
            location_scale.normal,
            (_MEAN, _SD),
            not_negative("sd"),
            match=moment_matching.mean_and_sd,
        ),
        _two_percentiles(percentile_fits.normal),
        summary="The symmetrical bell curve, without limits.",
        suits="Errors either way are equally likely, and there is no limit nearby.",
    ),
    define_family(
        "lognormal",
        "Lognormal",
        "lognormal(p10=200, p90=380)",
        _two_percentiles(percentile_fits.lognormal, _ABOVE_ZERO),
        parameterisation(
            "Mean and spread",
            location_scale.lognormal_of_moments,
            (replace(_MEAN, by_name=True), replace(_SD, by_name=True)),
            positive("mean"),
            not_negative("sd"),
            match=moment_matching.mean_and_sd,
        ),
        parameterisation(
            "Mean and spread of the logarithm",
            location_scale.lognormal_of_logs,
            (
                FamilyParameter("mu", "Mean of the logarithm", by_name=True),
                FamilyParameter("sigma", "Standard deviation of the logarithm", by_name=True),
            ),
            not_negative("sigma"),
            match=moment_matching.lognormal,
        ),
        summary="Always above 0, with a long upper tail: its logarithm is normal.",
        suits="The quantity is positive, and could as easily be double your guess as half of it.",
        positive=True,
        sketch="lognormal(mu=0, sigma=0.6)",
    ),
    define_family(
        "loguniform",
        "Log-uniform",
        "loguniform(1k, 100k)",
        parameterisation(_ABSOLUTE, location_scale.loguniform, (_MIN, _MAX), positive("min"), ordered("min", "max")),
        _two_percentiles(percentile_fits.loguniform, _ABOVE_ZERO),
        summary="Every order of magnitude between two limits is equally likely.",
        suits="You cannot say whether it is thousands or tens of thousands.",
        positive=True,
        sketch="loguniform(1, 8)",
    ),
    define_family(
        "beta",
        "Beta",
        "beta(p5=10%, p95=40%)",
        parameterisation(
            _PARAMETERS,
            location_scale.beta,
            (
                FamilyParameter("a", "Pull towards the maximum", shape=True),
                FamilyParameter("b", "Pull towards the minimum", shape=True),
                replace(_MIN, default="0"),
                replace(_MAX, default="1"),
            ),
            positive("a", "b"),
            ordered("min", "max"),
            match=moment_matching.beta,
        ),
        parameterisation(
            _PLAUSIBLE,
            percentile_fits.beta,
            (_P5, _P95, replace(_MIN, default="0", by_name=True), replace(_MAX, default="1", by_name=True)),
            _RISING,
            ordered("min", "p5", strictly=True, remedy="Raise that point a little, or give a lower min="),
            ordered("p95", "max", strictly=True, remedy="For a percentage, add the % sign; or give a higher max="),
        ),
        summary="A flexible curve between two limits, which are 0 and 1 unless you give others.",
        suits="The quantity is a share or a probability, and must stay between 0% and 100%.",
    ),
    define_family(
        "gamma",
        "Gamma",
        "gamma(p10=3, p90=40)",
        parameterisation(_PARAMETERS, location_scale.gamma, (_SHAPE, _SCALE), *_SHAPED, match=moment_matching.gamma),
        _two_percentiles(percentile_fits.gamma, _ABOVE_ZERO),
        summary="Always above 0 and skewed upwards, with a shorter tail than the lognormal.",
        suits="The quantity is a positive amount or rate, and huge values are not credible.",
        positive=True,
        sketch="gamma(2.5, 1)",
    ),
    define_family(
        "weibull",
        "Weibull",
        "weibull(p10=5, p90=30)",
        parameterisation(
            _PARAMETERS, location_scale.weibull, (_SHAPE, _SCALE), *_SHAPED, match=moment_matching.weibull
        ),
        _two_percentiles(percentile_fits.weibull, _ABOVE_ZERO),
        summary="Always above 0: the time until something fails, when the risk changes with age.",
        suits="The quantity is a lifetime, such as that of a ship, a pot or a coin in use.",
        positive=True,
        sketch="weibull(2.5, 1)",
    ),
    define_family(
        "exponential",
        "Exponential",
        "exponential(25)",
        parameterisation(
            _PARAMETERS, location_scale.exponential, (_MEAN,), not_negative("mean"), match=moment_matching.mean
        ),
        summary="Likeliest at 0 and falling steadily: the wait for an event whose risk never changes.",
        suits="The quantity is a wait, and you know only its average.",
        positive=True,
    ),
    define_family(
        "student",
        "Student's t",
        "student(4, centre=165, scale=6)",
        parameterisation(
            _PARAMETERS,
            location_scale.student,
            (
                FamilyParameter("df", "Degrees of freedom", shape=True),
                FamilyParameter("centre", "Centre", "0", position=True),
                replace(_SCALE, default="1", width=True),
            ),
            positive("df"),
            not_negative("scale"),
            match=moment_matching.student,
        ),
        summary="A bell curve with heavy tails: the fewer the degrees of freedom, the heavier.",
        power_tail=True,
        suits="Errors are usually small, but now and then far larger than a normal allows.",
    ),
    define_family(
        "pareto",
        "Pareto",
        "pareto(100k, 2.5)",
        parameterisation(
            _PARAMETERS,
            location_scale.pareto,
            (_MIN, FamilyParameter("alpha", "Steepness of the tail", shape=True)),
            positive("min", "alpha"),
            match=moment_matching.pareto,
        ),
        summary="A power law above a minimum. It has no mean if alpha is 1 or less.",
        power_tail=True,
        suits="A few cases dwarf the rest, as with great fortunes or the sizes of cities.",
        positive=True,
    ),
    define_family(
        "burr",
        "Burr",
        "burr(p10=3, p50=9, p90=40)",
        parameterisation(
            _PARAMETERS,
            location_scale.burr,
            (
                FamilyParameter("c", "Shape of the body", shape=True),
                FamilyParameter("k", "Shape of the tail", shape=True),
                _SCALE,
            ),
            positive("c", "k"),
            not_negative("scale"),
            match=moment_matching.burr,
        ),
        parameterisation(
            _PLAUSIBLE,
            percentile_fits.burr,
            (_P5, _P50, _P95),
            _ABOVE_ZERO,
            ordered("p5", "p50", "p95"),
            percentile_fits.burr_in_reach,
        ),
        summary="Burr type XII: always above 0, with a hump and a power-law tail.",
        power_tail=True,
        suits="The quantity is like income: most cases are modest, and a few are very large.",
        positive=True,
        sketch="burr(3, 1, 1)",
    ),
    define_family(
        "chance",
        "Event",
        "chance(30%)",
        parameterisation(_PARAMETERS, discrete.Bernoulli, (_P,), probability("p"), match=moment_matching.chance),
        summary="An event: 1 if it happens, and 0 if it does not.",
        suits="Something either happened or did not.",
        positive=True,
        event=True,
        words=lambda shown: f"an event with a probability of {shown['p']}",
    ),
    define_family(
        "integers",
        "Whole numbers",
        "integers(3, 8)",
        parameterisation(
            _ABSOLUTE,
            discrete.DiscreteUniform,
            (_MIN, _MAX),
            whole("min", "max"),
            countable("min", "max"),
            ordered("min", "max"),
        ),
        summary="Every whole number from the minimum to the maximum is equally likely, both included.",
        suits="The quantity is a count or a year, and you know only its limits.",
        whole=True,
    ),
    define_family(
        "binomial",
        "Binomial",
        "binomial(40, 25%)",
        parameterisation(
            _PARAMETERS,
            discrete.Binomial,
            (FamilyParameter("n", "Number of cases"), replace(_P, label="Probability for each")),
            not_negative("n"),
            whole("n"),
            countable("n"),
            probability("p"),
            match=moment_matching.binomial,
        ),
        summary="How many of n separate cases turn out one way, each with the same probability.",
        suits="You count survivors out of a known number, such as copies of a book.",
        positive=True,
        whole=True,
        sketch="binomial(8, 0.6)",
    ),
    define_family(
        "poisson",
        "Poisson",
        "poisson(3)",
        parameterisation(
            _PARAMETERS, discrete.Poisson, (_MEAN,), not_negative("mean"), countable("mean"), match=moment_matching.mean
        ),
        summary="How many separate events occur, given how many are expected.",
        suits="You count rare events, such as wrecks in a season, and know their average.",
        positive=True,
        whole=True,
    ),
    define_family(
        "negative_binomial",
        "Negative binomial",
        "negative_binomial(6, 3)",
        parameterisation(
            _PARAMETERS,
            negbinom_hypergeometric.NegativeBinomial,
            (_MEAN, _SHAPE),
            not_negative("mean"),
            countable("mean"),
            positive("shape"),
            match=moment_matching.negative_binomial,
        ),
        summary="A count that varies more than a Poisson: its variance is mean + mean² / shape.",
        suits="You count things that come in clusters, such as sherds in a square.",
        positive=True,
        whole=True,
    ),
    define_family(
        "hypergeometric",
        "Hypergeometric",
        "hypergeometric(50, 20, 10)",
        parameterisation(
            _PARAMETERS,
            negbinom_hypergeometric.Hypergeometric,
            (
                FamilyParameter("total", "Total number"),
                FamilyParameter("marked", "Number marked"),
                FamilyParameter("drawn", "Number drawn"),
            ),
            not_negative("marked", "drawn"),
            whole("total", "marked", "drawn"),
            parameter_constraints.at_most("total", 1e9, "Use binomial(drawn, marked / total)"),
            parameter_constraints.at_most("drawn", 1e6, "Use a continuous family, such as normal"),
            ordered("marked", "total", remedy="Give the total first, and then a part of it"),
            ordered("drawn", "total", remedy="Give the total first, and then a part of it"),
        ),
        summary="How many marked items are among those drawn from a total, when none is put back.",
        suits="You count the overlap of two lists, or one kind in a sample of a small whole.",
        whole=True,
    ),
    define_family(
        "radiocarbon",
        "Radiocarbon date",
        "radiocarbon(2450, 30)",
        parameterisation(
            _PARAMETERS,
            radiocarbon.CalibratedDate,
            (FamilyParameter("age", "Age (BP)", measured=True), *_LABORATORY),
            *_LABORATORY_RULES,
            radiocarbon.age_on_curve,
        ),
        summary="The calendar year of a sample, calibrated from its radiocarbon age with a flat prior.",
        suits="A laboratory has measured the age of a sample, such as 2450 ± 30 BP.",
        unit="year",
        words=radiocarbon.date_words,
        needs_fixed=_FIXED_AGES,
    ),
    define_family(
        "radiocarbon_combined",
        "Combined radiocarbon date",
        "radiocarbon_combined(2450: 30, 2480: 25)",
        parameterisation(
            _PARAMETERS,
            radiocarbon.CombinedDate,
            (*_LABORATORY[1:], _DISAGREEMENT),
            not_negative("offset_error"),
            radiocarbon.ages_agree,
            radiocarbon.age_on_curve,
            pair=(FamilyParameter("age", "Age", measured=True), FamilyParameter("error", "Error", measured=True)),
        ),
        summary="A radiocarbon date from several measurements of one sample, which must pass Ward and Wilson's test.",
        suits="One sample, or one year's growth, has been measured more than once.",
        unit="year",
        words=radiocarbon.date_words,
        needs_fixed=_FIXED_AGES,
    ),
    define_family(
        "radiocarbon_age",
        "Radiocarbon age",
        "radiocarbon_age(550 BCE, 30)",
        parameterisation(
            _PARAMETERS,
            radiocarbon.measured_age,
            (FamilyParameter("year", "Calendar year"), *_LABORATORY),
            *_LABORATORY_RULES,
            radiocarbon.year_on_curve,
        ),
        summary="The radiocarbon age that a laboratory would measure for a sample from a calendar year.",
        suits="You already have a belief about a date, and a measured age is an observation of it.",
        unit="BP",
    ),
    define_family(
        "quantiles",
        "Percentiles",
        "quantiles(5%: 45, 50%: 65, 95%: 95, min=0)",
        parameterisation(
            "Percentiles",
            QuantileSpline,
            _LIMITS,
            parameter_constraints.rising_percentiles,
            pair=(FamilyParameter("percentage", "Chance below"), FamilyParameter("value", "Value", position=True)),
        ),
        summary="A smooth curve through every percentile that you give, within optional limits.",
        suits="You can say how likely it is to lie below each of several values.",
    ),
    define_family(
        "bins",
        "Chips in bins",
        "bins(40: 1, 50: 4, 70: 2, end=100)",
        parameterisation(
            "Chips",
            PiecewiseUniform,
            (FamilyParameter("end", "End of the last bin", by_name=True, position=True),),
            parameter_constraints.rising_bins,
            pair=(FamilyParameter("start", "Start of bin", position=True), FamilyParameter("weight", "Weight of bin")),
        ),
        summary="A histogram of your own: each bin runs from its start to the next, and has a weight.",
        suits="You would rather draw your belief, by sharing out chips among ranges.",
    ),
    define_family(
        "either",
        "Pooled",
        "either(70%: pert(40, 60, 80), 30%: pert(80, 100, 130))",
        parameterisation(
            "Weights",
            Mixture,
            (),
            parameter_constraints.sound_weights,
            pair=(FamilyParameter("weight", "Weight of option"), FamilyParameter("option", "Option", inline=True)),
        ),
        summary="One of several values or beliefs, chosen by weight. Percentages must add up to 100%.",
        suits="Scholars disagree, or there are rival readings of the evidence.",
    ),
    define_family(
        "truncate",
        "Cut to limits",
        "truncate(normal(1, 1), min=0)",
        parameterisation(
            _ABSOLUTE,
            truncate,
            (_DISTRIBUTION, *(replace(f, by_name=False) for f in _LIMITS)),
            ordered("min", "max"),
            parameter_constraints.something_kept,
        ),
        summary="A distribution cut off at one or two limits, with the rest scaled up to make a whole.",
        suits="A curve fits your belief, but strays into impossible values.",
    ),
    define_family(
        "widen",
        "Widened",
        "widen(pert(40M, 65M, 100M), 1.5, min=0)",
        parameterisation(
            _PARAMETERS,
            lambda base, by, low, high: Widened(base, by, *open_limits(low, high)),
            (_DISTRIBUTION, FamilyParameter("by", "Factor"), *_LIMITS),
            parameter_constraints.at_least_one("by"),
            ordered("min", "max"),
        ),
        summary="A distribution stretched about its median by a factor, without crossing optional limits.",
        suits="You suspect that a belief is too narrow.",
    ),
)

FAMILIES: dict[str, Family] = {family.name: family for family in _DECLARED}
