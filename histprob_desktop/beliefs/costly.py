"""The standard shapes whose quantile has no closed form."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from histprob_desktop.beliefs import special
from histprob_desktop.beliefs.arrays import floats
from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.beliefs.shapes import Shape, by_tail


class Beta(Shape):
    limits = (0.0, 1.0)

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        super().__init__(a, b)
        self.a, self.b = self.parameters

    def exact(self, z: Floats) -> Floats:
        return by_tail(z, special.betaincinv, special.betainccinv, self.a, self.b)

    def cdf(self, x: Floats) -> Floats:
        return special.betainc(self.a, self.b, x)

    def survival(self, x: Floats) -> Floats:
        return special.betainc(self.b, self.a, 1 - x)

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(self.a - 1, x) + special.xlog1py(self.b - 1, -x) - special.betaln(self.a, self.b)

    def most_likely(self) -> Floats:
        a, b = self.a, self.b
        mode = np.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), a > b)
        none = ((a < 1) & (b < 1)) | ((a == 1) & (b == 1))
        return np.where(none, self.exact(floats(0)), mode) if none.any() else mode


class Gamma(Shape):
    def __init__(self, k: ArrayLike) -> None:
        super().__init__(k)
        (self.k,) = self.parameters

    def exact(self, z: Floats) -> Floats:
        return by_tail(z, special.gammaincinv, special.gammainccinv, self.k)

    def cdf(self, x: Floats) -> Floats:
        return special.gammainc(self.k, x)

    def survival(self, x: Floats) -> Floats:
        return special.gammaincc(self.k, x)

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(self.k - 1, x) - x - special.gammaln(self.k)

    def most_likely(self) -> Floats:
        return np.maximum(self.k - 1, 0)


class Student(Shape):
    limits = (-inf, inf)

    def __init__(self, df: ArrayLike) -> None:
        super().__init__(df)
        (self.df,) = self.parameters

    @property
    def finite_moments(self) -> float:
        return float(np.min(self.df))

    def exact(self, z: Floats) -> Floats:
        return np.copysign(special.stdtrit(self.df, special.ndtr(-abs(z))), z)

    def cdf(self, x: Floats) -> Floats:
        return special.stdtr(self.df, x)

    def survival(self, x: Floats) -> Floats:
        return special.stdtr(self.df, -x)

    def log_density(self, x: Floats) -> Floats:
        df = self.df
        return -(df + 1) / 2 * np.log1p(x * x / df) - np.log(df) / 2 - special.betaln(df / 2, 0.5)

    def most_likely(self) -> Floats:
        return floats(0)
