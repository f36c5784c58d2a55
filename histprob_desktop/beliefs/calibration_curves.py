"""Loads the radiocarbon calibration curves, and looks up the age that each gives a calendar year."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from histprob_desktop.beliefs.distribution import Floats
from histprob_desktop.resource_paths import RESOURCES

LAST_YEAR = 1950
"""The "present" from which BP counts, where every curve ends."""
FIRST_YEAR = LAST_YEAR - 55_000


@dataclass(frozen=True)
class CalibrationCurve:
    """Holds a curve's radiocarbon age and its standard error, both linear between the published points."""

    name: str
    label: str
    suits: str
    citation: str
    atmospheric: bool = True

    @cached_property
    def annual(self) -> tuple[Floats, Floats]:
        """Returns the age and its error in every year from `FIRST_YEAR` to `LAST_YEAR`."""
        path = RESOURCES / "radiocarbon" / f"{self.name}.14c"
        before_present, age, error = np.loadtxt(path, delimiter=",", usecols=(0, 1, 2), encoding="utf-8").T
        years, known = np.arange(FIRST_YEAR, LAST_YEAR + 1), LAST_YEAR - before_present
        return np.interp(years, known, age), np.interp(years, known, error)

    @cached_property
    def _slopes(self) -> list[Floats]:
        return [np.diff(values, append=values[-1]) for values in self.annual]

    def at(self, year: Floats) -> tuple[Floats, Floats]:
        """Returns the age and its error in each year, which must lie on the curve."""
        within = year - FIRST_YEAR
        whole = np.floor(within)
        within -= whole
        index = whole.astype(np.intp)
        age, error = (
            values.take(index, mode="clip") + within * slopes.take(index, mode="clip")
            for values, slopes in zip(self.annual, self._slopes, strict=True)
        )
        return age, error


CURVES = {
    curve.name: curve
    for curve in (
        CalibrationCurve(
            "intcal20",
            "IntCal20",
            "northern hemisphere",
            "Reimer, P. J., et al. (2020), “The IntCal20 Northern Hemisphere radiocarbon age calibration curve "
            "(0–55 cal kBP)”, Radiocarbon 62, doi:10.1017/RDC.2020.41",
        ),
        CalibrationCurve(
            "shcal20",
            "SHCal20",
            "southern hemisphere",
            "Hogg, A. G., et al. (2020), “SHCal20 Southern Hemisphere calibration, 0–55,000 years cal BP”, "
            "Radiocarbon 62, doi:10.1017/RDC.2020.59",
        ),
        CalibrationCurve(
            "marine20",
            "Marine20",
            "marine samples",
            "Heaton, T. J., et al. (2020), “Marine20—the marine radiocarbon age calibration curve (0–55,000 cal BP)”, "
            "Radiocarbon 62, doi:10.1017/RDC.2020.68",
            atmospheric=False,
        ),
    )
}
