"""Finds a family's own parameters for a given curve, by matching moments or quantiles."""

import math

from histprob_desktop.beliefs import percentile_fits
from histprob_desktop.beliefs.array_helpers import floats
from histprob_desktop.beliefs.family import CurveSummary

Values = tuple[float, ...]


def mean(curve: CurveSummary) -> Values:
    return (curve.mean,)


def mean_and_sd(curve: CurveSummary) -> Values:
    return curve.mean, curve.sd


def lognormal(curve: CurveSummary) -> Values:
    # The quartiles of a standard normal lie 1.34898 apart.
    return math.log(curve.p50), math.log(curve.p75 / curve.p25) / 1.34898


def beta(curve: CurveSummary) -> Values:
    width = curve.greatest - curve.least
    share = (curve.mean - curve.least) / width
    total = share * (1 - share) / (curve.sd / width) ** 2 - 1
    return share * total, (1 - share) * total


def gamma(curve: CurveSummary) -> Values:
    return (curve.mean / curve.sd) ** 2, curve.sd**2 / curve.mean


def weibull(curve: CurveSummary) -> Values:
    shape = math.log(math.log(4) / math.log(4 / 3)) / math.log(curve.p75 / curve.p25)
    return shape, curve.p50 / math.log(2) ** (1 / shape)


def burr(curve: CurveSummary) -> Values:
    quartiles = map(percentile_fits.Percentile, (0.25, 0.5, 0.75), floats([curve.p25, curve.p50, curve.p75]))
    fitted = percentile_fits.burr(*quartiles)
    return *map(float, fitted.standard.parameters), float(fitted.scale)


def student(curve: CurveSummary) -> Values:
    # 2.132 is the 95% point of the standard t with 4 degrees of freedom.
    return 4, curve.p50, (curve.p95 - curve.p5) / 2 / 2.132


def pareto(curve: CurveSummary) -> Values:
    return curve.p5, math.log(20) / math.log(max(curve.p95 / curve.p5, 1.01))


def chance(curve: CurveSummary) -> Values:
    return (curve.mean if curve.p95 <= 1 else 0.5,)


def binomial(curve: CurveSummary) -> Values:
    cases = math.ceil(curve.greatest)
    return cases, curve.mean / cases


def negative_binomial(curve: CurveSummary) -> Values:
    return curve.mean, curve.mean**2 / max(curve.sd**2 - curve.mean, curve.mean / 100)
