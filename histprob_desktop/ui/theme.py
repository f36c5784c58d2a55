"""The look of the app, in light and dark.

Widgets ask for a look with `set_role`. Those that paint for themselves read `colours()` as they paint, or connect to
`notifier().changed`.
"""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import Literal, TypeVar, cast

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from histprob_desktop.resource_paths import RESOURCES

Mode = Literal["system", "light", "dark"]
Role = Literal["", "title", "heading", "muted", "error", "notice", "primary", "link", "fix", "card", "flat"]
"""Labels: title, heading, muted, error, notice. Buttons: primary, link, fix. Frames: card, error, notice. `flat` takes
the border off a view or field."""
W = TypeVar("W", bound=QWidget)

MARGIN = 12
SPACING = 8


@dataclass(frozen=True)
class ThemeColours:
    """Holds the colours of one theme."""

    dark: bool
    window: str
    base: str
    """Behind panels, fields and charts."""
    alternate: str
    text: str
    muted: str
    faint: str
    """For what is disabled or out of date."""
    border: str
    grid: str
    accent: str
    on_accent: str
    accent_soft: str
    error: str
    error_soft: str
    notice: str
    notice_soft: str
    good: str
    number: str
    function: str


LIGHT = ThemeColours(
    dark=False,
    window="#f3f2ee",
    base="#ffffff",
    alternate="#f8f7f4",
    text="#1f2529",
    muted="#5f686f",
    faint="#a6abaf",
    border="#d3d2cc",
    grid="#ebeae5",
    accent="#1d6696",
    on_accent="#ffffff",
    accent_soft="#e1edf6",
    error="#b3321f",
    error_soft="#fcece8",
    notice="#855c00",
    notice_soft="#fbf3dc",
    good="#1d7353",
    number="#9a4e0c",
    function="#74449c",
)
DARK = ThemeColours(
    dark=True,
    window="#191c1f",
    base="#23272b",
    alternate="#292e33",
    text="#e5e7e9",
    muted="#a2aab1",
    faint="#677078",
    border="#424a51",
    grid="#31373c",
    accent="#72b6e6",
    on_accent="#10222f",
    accent_soft="#2a4153",
    error="#f59583",
    error_soft="#422b28",
    notice="#e3bd62",
    notice_soft="#3b3422",
    good="#6fcaa4",
    number="#eab178",
    function="#c7a4ea",
)


class ThemeNotifier(QObject):
    """Holds the current theme, applies it to the app, and signals when it changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode = "system"
        self.colours = LIGHT

    @Slot()
    def refresh(self) -> None:
        app = cast(QApplication, QApplication.instance())
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if self.mode == "dark" or (self.mode == "system" and system_is_dark) else LIGHT
        app.setPalette(_palette(self.colours))
        sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
        size = app.font().pointSizeF()
        app.setStyleSheet(
            sheet.substitute(asdict(self.colours), icons=(RESOURCES / "icons").as_posix(), large=f"{size * 1.35:.1f}pt")
        )
        self.changed.emit()


@cache
def notifier() -> ThemeNotifier:
    return ThemeNotifier()


def colours() -> ThemeColours:
    return notifier().colours


def install(app: QApplication, mode: Mode = "system") -> None:
    app.setStyle("Fusion")
    set_mode(mode)
    app.styleHints().colorSchemeChanged.connect(notifier().refresh)


def set_mode(mode: Mode) -> None:
    notifier().mode = mode
    schemes = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # Title bars and native dialogs follow this.
    QApplication.styleHints().setColorScheme(schemes[mode])
    notifier().refresh()


def set_role(widget: W, role: Role) -> W:
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


@cache
def icon(name: str) -> QIcon:
    """Returns one of resources/icons, which are drawn in a grey that reads on both backgrounds."""
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def _palette(c: ThemeColours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.alternate), QColor(c.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    shades = dict.fromkeys(inks, c.text) | {
        role.Base: c.base,
        role.AlternateBase: c.alternate,
        role.ToolTipBase: c.base,
        role.PlaceholderText: "#868e95",
        role.Highlight: c.accent_soft,
        role.Accent: c.accent,
        role.Link: c.accent,
        role.LinkVisited: c.accent,
        role.Mid: c.border,
    }
    for part, shade in shades.items():
        palette.setColor(part, QColor(shade))
    for part in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(c.faint))
    return palette
