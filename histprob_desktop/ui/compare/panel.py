"""The Compare tab: the result under variants, in earlier rounds, and in a colleague's model."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QStackedWidget, QWidget

from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.layouts import hbox, stacked, vbox
from histprob_desktop.ui.widgets.lazy_loading import LazyPage, load
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.result_chooser import TargetChooser
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.ui.compare.colleague_model_page import ColleaguePage
    from histprob_desktop.ui.compare.model_snapshots_page import RoundsPage
    from histprob_desktop.ui.compare.variants_page import VariantsPage


class ComparePanel(Panel):
    """Switches between the pages for variants, rounds and a colleague's model."""

    help_page = "debate"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        # Loading and building all three at once would hold the window.
        self._lazy = {
            "Variants": LazyPage(lambda: load("compare.variants_page:VariantsPage")(workspace), patient=True),
            "Rounds": LazyPage(self._build_rounds),
            "Colleague": LazyPage(lambda: load("compare.colleague_model_page:ColleaguePage")(workspace)),
        }
        self.chooser = TargetChooser(workspace)
        self._pages = stacked(QStackedWidget(), *self._lazy.values())
        self.switches = PageButtons(list(self._lazy))
        top = hbox((self.switches, 1), self.chooser)
        margins = MARGIN, MARGIN, MARGIN, SPACING
        vbox(top, self.chooser.positions, (self._pages, 1), parent=self, margins=margins, spacing=SPACING)
        self.switches.chosen.connect(self._pages.setCurrentIndex)

    @property
    def variants(self) -> "VariantsPage":
        return cast("VariantsPage", self._lazy["Variants"].content)

    @property
    def rounds(self) -> "RoundsPage":
        return cast("RoundsPage", self._lazy["Rounds"].content)

    @property
    def colleague(self) -> "ColleaguePage":
        return cast("ColleaguePage", self._lazy["Colleague"].content)

    def turn_to(self, page: QWidget) -> None:
        self.switches.choose([lazy.isAncestorOf(page) for lazy in self._lazy.values()].index(True))

    def reveal(self, place: Place, span: Span | None) -> None:
        page = self.variants if place[0] == "variants" else self.rounds
        self.turn_to(page)
        if len(place) > 1:
            page.choose(int(place[1]))

    def _build_rounds(self) -> QWidget:
        page: RoundsPage = load("compare.model_snapshots_page:RoundsPage")(self._workspace)
        page.comparison_wanted.connect(self._compare_round)
        return page

    @Slot(int)
    def _compare_round(self, index: int) -> None:
        earlier = self._workspace.document.rounds[index]
        self.colleague.compare_with(earlier.name, earlier.model)
        self.turn_to(self.colleague)
