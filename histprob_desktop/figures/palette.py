"""Colour palettes for light and dark screens, and for print in greyscale."""

from dataclasses import dataclass

from histprob_desktop.figures.chart_spec import ColourRole

DASHED = (4.0, 3.0)
_DASHES = ((), (5.0, 2.0), (1.0, 1.5), (6.0, 1.5, 1.0, 1.5), (2.5, 2.5), (9.0, 2.0), (4.0, 1.5, 1.0, 1.5, 1.0, 1.5))
_HATCHES = ("", "/", ".", "\\", "x", "-", "|")
_MARKERS = "os^Dv"


@dataclass(frozen=True)
class Palette:
    """Gives the colour, dashes, hatching and marker of each colour role."""

    background: str
    text: str
    muted: str
    grid: str
    accent: str
    series: tuple[str, ...]
    patterned: bool = False
    """Series are told apart by dashes, hatching and the shapes of points."""

    def colour(self, ink: ColourRole) -> str:
        return self.series[ink % len(self.series)] if isinstance(ink, int) else getattr(self, ink)

    def dashes(self, ink: ColourRole) -> tuple[float, ...]:
        """Returns the dash pattern in line widths. In colour, dashes begin where the colours run out."""
        if not isinstance(ink, int):
            return ()
        return _DASHES[(ink if self.patterned else ink // len(self.series)) % len(_DASHES)]

    def hatch(self, ink: ColourRole) -> str:
        return _HATCHES[ink % len(_HATCHES)] if self.patterned and isinstance(ink, int) else ""

    def marker(self, ink: ColourRole) -> str:
        return _MARKERS[ink % len(_MARKERS)] if self.patterned and isinstance(ink, int) else "o"


# The series follow Okabe and Ito's colours, which colour-blind readers can tell apart, adjusted for each ground.
LIGHT = Palette(
    "#ffffff",
    "#1f2328",
    "#626b75",
    "#e6e9ed",
    "#bd4f00",
    ("#0072b2", "#db9000", "#009e73", "#c4669b", "#56b4e9", "#d55e00", "#55595e"),
)
DARK = Palette(
    "#1e2126",
    "#e6e8eb",
    "#a0a8b2",
    "#33383f",
    "#ff9d5c",
    ("#56b4e9", "#e69f00", "#2fc59b", "#dd94bd", "#f0e442", "#f07a3c", "#b9bec5"),
)
GREY = Palette("#ffffff", "#000000", "#4d4d4d", "#e3e3e3", "#000000", ("#4a4a4a", "#1a1a1a", "#666666"), patterned=True)
