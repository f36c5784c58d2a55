"""Provides the Evidence tab: four pages on the left, each with its results on the right."""

from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTabWidget, QWidget

from histprob_desktop.document.model import Figure
from histprob_desktop.problems import Place, Span, UserError
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.layouts import scrolling, vbox
from histprob_desktop.ui.widgets.lazy_loading import load
from histprob_desktop.ui.widgets.page_buttons import PageButtons
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.time_slicing import later
from histprob_desktop.ui.workspace import Workspace

_PAGES = {
    "Questions": ("hypotheses_page:QuestionsPage", "Verdict"),
    "Observations": ("observations_page:ObservationsPage", "Revised"),
    "Error and bias": ("bias_simulation_page:BiasPage", "Misjudged"),
    "Witnesses": ("witnesses_page:WitnessesPage", "Proof"),
}
"""For each title the page's class, and the title of the tab on the right that holds the page's `view`."""
_PAGE_OF_FIGURE = {"error_and_bias": "Error and bias"} | dict.fromkeys(
    ("witnesses", "mixed_testimony", "chosen_witnesses", "jury"), "Witnesses"
)
"""The page that has the sliders for each kind of what-if figure."""


class EvidencePanel(Panel):
    """Holds the pages for questions, observations, error and bias, and witnesses."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._figures: tuple[Figure, ...] = ()
        self._built: dict[str, Any] = {}
        self._scrolls: dict[str, QScrollArea] = {}
        self.switch = PageButtons(list(_PAGES))
        self._pages, self._views = QStackedWidget(), QStackedWidget()
        # Owned by this panel until the window takes it, so that it is never left without a parent.
        self._companion = QWidget(self)
        self._companion.hide()
        margins = MARGIN, SPACING, MARGIN, SPACING
        vbox(self.switch, (self._pages, 1), parent=self, margins=margins, spacing=MARGIN)
        vbox(self._views, parent=self._companion, margins=margins)
        self.switch.chosen.connect(self._switch_page)
        workspace.document_changed.connect(self._check_figures)
        self._adopt_figures()
        self.switch.choose(list(_PAGES).index(self._opening_page()))
        self._switch_page(self.switch.index)

    @property
    def companion_title(self) -> str:
        return list(_PAGES.values())[self.switch.index][1]

    @property
    def help_page(self) -> str:
        return page.help_page if isinstance(page := self._page(list(_PAGES)[self.switch.index]), Panel) else "evidence"

    def companion(self) -> QWidget:
        return self._companion

    def show_page(self, title: str) -> Any:
        self.switch.choose(list(_PAGES).index(title))
        return self._page(title)

    def ask_question(self) -> None:
        self.show_page("Questions").add_question()

    def reveal(self, place: Place, span: Span | None = None) -> None:
        if place == ("questions",):
            self.show_page(self._opening_page())
        else:
            self.show_page("Observations" if place[0] == "observations" else "Questions").reveal(place)

    def _page(self, title: str) -> Any:
        """Returns a page, built on first use, since building all four at once would hold up the window."""
        if title not in self._built:
            self._built[title] = page = load(f"evidence.{_PAGES[title][0]}")(self._workspace)
            self._scrolls[title] = scrolling(page)
            self._pages.addWidget(self._scrolls[title])
            if title == "Questions":
                page.bias_asked.connect(self._show_bias_page)
        return self._built[title]

    @Slot(str)
    def _show_bias_page(self, target: str) -> None:
        figure = Figure(kind="error_and_bias", targets=(target,), options={"measure": "factor"})
        self.show_page("Error and bias").adopt(figure)

    def _opening_page(self) -> str:
        """Returns the title of the page that has most to show of this project."""
        document = self._workspace.document
        if document.figures and document.figures[0].kind in _PAGE_OF_FIGURE:
            return _PAGE_OF_FIGURE[document.figures[0].kind]
        return "Observations" if document.observations and not document.questions else "Questions"

    @Slot(int)
    def _switch_page(self, index: int) -> None:
        title = list(_PAGES)[index]
        self._page(title)
        self._pages.setCurrentWidget(self._scrolls[title])
        # A page and its charts, built in one go, would hold up the window.
        later(self._show_view, self)
        for tabs in self.window().findChildren(QTabWidget):
            if (at := tabs.indexOf(self._companion)) >= 0:
                tabs.setTabText(at, self.companion_title)
                tabs.setCurrentIndex(at)

    @Slot()
    def _show_view(self) -> None:
        view = self._page(list(_PAGES)[self.switch.index]).view
        if self._views.indexOf(view) < 0:
            self._views.addWidget(view)
        self._views.setCurrentWidget(view)

    @Slot()
    def _check_figures(self) -> None:
        if self._figures != self._workspace.document.figures:
            later(self._adopt_figures, self)

    def _adopt_figures(self) -> None:
        """Sets the sliders from the what-if charts that the project keeps."""
        known, self._figures = self._figures, self._workspace.document.figures
        for figure in reversed(self._figures):
            if figure.kind in _PAGE_OF_FIGURE and figure not in known:
                try:
                    self._page(_PAGE_OF_FIGURE[figure.kind]).adopt(figure)
                except UserError as error:
                    self._workspace.announce(error.message)
