"""The Evidence tab: four pages on the left, each with its findings on the right."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QStackedLayout, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from histprob_desktop.document.model import Figure
from histprob_desktop.problems import Mistake, Place, Span
from histprob_desktop.ui.evidence.bias import BiasPage
from histprob_desktop.ui.evidence.observations import ObservationsPage
from histprob_desktop.ui.evidence.questions import QuestionsPage
from histprob_desktop.ui.evidence.switch import Switch
from histprob_desktop.ui.evidence.verdict import VerdictView
from histprob_desktop.ui.evidence.witnesses import WitnessesPage
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.workspace import Workspace

_PAGES = {
    "Questions": "Verdict",
    "Observations": "Before and after",
    "Error and bias": "Misjudged",
    "Witnesses and juries": "Proof",
}
"""Each page's title, and that of its tab on the right."""


class EvidencePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._figures: tuple[Figure, ...] = ()
        self.switch = Switch(list(_PAGES))
        self.questions = QuestionsPage(workspace)
        self.verdict = VerdictView(workspace, self.questions)
        self.observations = ObservationsPage(workspace)
        self.bias = BiasPage(workspace)
        self.witnesses = WitnessesPage(workspace)
        # Owned by this panel until the window takes it, so that it is never left without a parent.
        self._companion = QWidget(self)
        self._companion.hide()
        self._pages, self._views = QStackedLayout(), QStackedWidget()
        self._pages.addWidget(self.questions)
        self._views.addWidget(self.verdict)
        for page in (self.observations, self.bias, self.witnesses):
            self._pages.addWidget(page)
            self._views.addWidget(page.view)
        left, right = QVBoxLayout(self), QVBoxLayout(self._companion)
        for layout in (left, right):
            layout.setContentsMargins(MARGIN, SPACING, MARGIN, SPACING)
            layout.setSpacing(SPACING)
        left.addWidget(self.switch)
        left.addSpacing(SPACING)
        left.addLayout(self._pages, 1)
        right.addWidget(self._views)
        self.switch.chosen.connect(self._turn)
        workspace.document_changed.connect(self._adopt_figures)
        if workspace.document.observations and not workspace.document.questions:
            self._open(self.observations)
        self._adopt_figures()

    @property
    def companion_title(self) -> str:
        return list(_PAGES.values())[self.switch.index]

    @property
    def help_page(self) -> str:
        return getattr(self._pages.currentWidget(), "help_page", "evidence")

    def companion(self) -> QWidget:
        return self._companion

    def reveal(self, place: Place, span: Span | None = None) -> None:
        page = self.observations if place[0] == "observations" else self.questions
        self._open(page)
        page.reveal(place)

    def _open(self, page: QWidget) -> None:
        self.switch.choose(self._pages.indexOf(page))

    @Slot(int)
    def _turn(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._views.setCurrentIndex(index)
        for tabs in self.window().findChildren(QTabWidget):
            if (at := tabs.indexOf(self._companion)) >= 0:
                tabs.setTabText(at, self.companion_title)
                tabs.setCurrentIndex(at)

    @Slot()
    def _adopt_figures(self) -> None:
        """A project that keeps a what-if chart opens with the dials where they were."""
        known, self._figures = self._figures, self._workspace.document.figures
        new = [figure for figure in self._figures if figure not in known]
        for figure in reversed(new):
            for page in (self.bias, self.witnesses):
                if figure.kind in page.kinds:
                    try:
                        page.adopt(figure)
                    except Mistake as mistake:
                        self._workspace.announce(mistake.message)
                    if figure is self._figures[0]:
                        self._open(page)
