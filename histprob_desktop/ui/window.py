"""The main window: the model on the left, what follows from it on the right."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSettings, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QSplitter, QTabWidget, QWidget

from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.files.file_menu_controller import FileController
from histprob_desktop.ui.header_bar import Header
from histprob_desktop.ui.initial_view import initial_view
from histprob_desktop.ui.menus import add_menus
from histprob_desktop.ui.problem_list import ProblemList
from histprob_desktop.ui.tab_order import next_tab_stop
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.variables.editor import BELIEF_FORM
from histprob_desktop.ui.widgets.fit_to_screen import fit_to_screen
from histprob_desktop.ui.widgets.layouts import vbox
from histprob_desktop.ui.widgets.lazy_loading import LazyPage, load, modules_beside
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.time_slicing import import_on_thread, import_pyqtgraph, in_turns
from histprob_desktop.ui.widgets.toast import Toast
from histprob_desktop.ui.workspace import Workspace

_LEFT = {
    "Variables": "variables.panel:VariablesPanel",
    "Correlations": "correlations.panel:CorrelationsPanel",
    "Tables": "tables.panel:TablesPanel",
    "Evidence": "evidence.panel:EvidencePanel",
}
_RIGHT = {
    "Result": "results.panel:ResultPanel",
    "What matters": "sensitivity.panel:SensitivityPanel",
    "Scatter": "sensitivity.scatter_panel:ScatterPanel",
    "Compare": "compare.panel:ComparePanel",
    "Diagram": "diagram.panel:DiagramPanel",
}
_TAB_OF_SECTION = {
    "variables": "Variables",
    "correlations": "Correlations",
    "tables": "Tables",
    "axes": "Tables",
    "dating": "Tables",
    "questions": "Evidence",
    "observations": "Evidence",
    "variants": "Compare",
    "rounds": "Compare",
    "timeline": "Result",
}
"""The tab that holds each part of the document."""
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"}


class _SideTabs(QTabWidget):
    """Passes on a change in its pages' size hints. Qt would also repaint all of it, whenever any label changed."""

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.LayoutRequest:
            return super().event(event)
        self.updateGeometry()
        return True


class MainWindow(QMainWindow):
    """Holds the model's tabs on the left and the results' tabs on the right."""

    first_painted = Signal()
    loaded = Signal()
    """After `first_painted`, once the results' side is on show and the engine is imported."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.left, self.right = _SideTabs(), _SideTabs()
        self.left.tabBar().setAccessibleName("Model")
        self.right.tabBar().setAccessibleName("Results")
        self.pages: dict[str, LazyPage] = {}
        for tabs, panels in ((self.left, _LEFT), (self.right, _RIGHT)):
            for title, name in panels.items():
                self.pages[title] = LazyPage(partial(self._build, name))
                tabs.addTab(self.pages[title], title)
        self._companions: dict[Panel, QWidget | None] = {}
        self._companion: QWidget | None = None
        self._beside_companion: QWidget = self.pages["Result"]
        self._painted = False
        self.header = Header(workspace)
        self.problems = ProblemList(workspace)
        self._lay_out()
        self.remark = Toast(self)
        self.files = FileController(workspace, self)
        self.files.opened.connect(lambda: in_turns(self._show_opening(), self))
        self.files.task_chosen.connect(self.start_task)
        add_menus(self)
        self.setAcceptDrops(True)
        # Stated, so that no panel can push the window off a small screen.
        self.setMinimumSize(900, 500)
        self.left.currentChanged.connect(self._swap_companion)
        self.left.currentChanged.connect(lambda index: self.problems.set_left_tab(self.left.tabText(index)))
        workspace.revealed.connect(self._reveal)
        workspace.announced.connect(self.remark.say)
        # The charts' library takes a quarter of the launch, so the rest of the window is painted first.
        self.right.hide()
        self.first_painted.connect(lambda: in_turns(self._finish_loading(), self))
        self._restore_layout()
        self.show_panel("Variables").setFocus()

    def show_panel(self, title: str) -> Any:
        """Brings a tab to the front and returns its panel."""
        (self.left if title in _LEFT else self.right).setCurrentWidget(self.pages[title])
        return self.pages[title].content

    @Slot(str)
    def start_task(self, task: str) -> None:
        """Runs the command of the Model menu that has this name."""
        action = self.findChild(QAction, task)
        assert action is not None
        action.trigger()

    def help_page(self) -> str:
        """Returns the manual's page for the widget that has the focus."""
        widget = QApplication.focusWidget()
        while widget is not None and not isinstance(widget, Panel):
            widget = widget.parentWidget()
        return (widget or self._left_panel()).help_page

    def reset_layout(self) -> None:
        self._splitter.setSizes([self.width() // 2] * 2)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if stop := next_tab_stop(self, (self.header, self.left, self.right), forward):
            stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        return stop is not None

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self.first_painted.emit)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.flush()
        if not self.files.may_close():
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("window/geometry", self.saveGeometry())
        settings.setValue("window/splitter", self._splitter.saveState())
        self.workspace.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_path(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_path(event.mimeData()):
            event.acceptProposedAction()
            # Later, since a dialog opened now would freeze the program that the file was dragged from.
            QTimer.singleShot(0, self, partial(self._open_dropped, path))

    def _finish_loading(self) -> Iterator[None]:
        """Loads the results' side and the engine, and then, while no run is under way, what will soon be needed."""
        yield from import_pyqtgraph()
        for name in ("charts.chart_view", "charts.panel", _RIGHT["Result"]):
            load(name)
            yield
        self.right.show()
        yield from import_on_thread("histprob_desktop.engine.simulator")
        yield from import_on_thread("histprob_desktop.language.grammar")
        self.loaded.emit()
        for module in ("scipy.special", "scipy.linalg", "histprob_desktop.engine.inference.conditioning"):
            yield from self._until_idle()
            yield from import_on_thread(module)
        for name in (BELIEF_FORM, *_LEFT.values(), *_RIGHT.values()):
            for module in modules_beside(name):
                yield from self._until_idle()
                import_module(module)

    def _until_idle(self) -> Iterator[None]:
        yield
        while not self.workspace.worker.idle:
            yield

    def _open_dropped(self, path: Path) -> None:
        if path.suffix.lower() in _TABLE_SUFFIXES:
            load("tables.import_dialog:import_table")(self.workspace, self, path)
        else:
            self.files.open_path(path)

    def _left_panel(self) -> Panel:
        return cast(LazyPage, self.left.currentWidget()).content

    def _build(self, name: str) -> Panel:
        return load(name)(self.workspace)

    def _lay_out(self) -> None:
        results = QWidget()
        vbox((_sheet(self.right), 1), self.problems, parent=results, margins=0, spacing=SPACING)
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=SPACING)
        self._splitter.addWidget(_sheet(self.left))
        self._splitter.addWidget(results)
        for side in range(2):
            self._splitter.setStretchFactor(side, 1)
        central = QWidget()
        vbox(self.header, (self._splitter, 1), parent=central, margins=(SPACING, 2, SPACING, SPACING), spacing=6)
        self.setCentralWidget(central)

    def _restore_layout(self) -> None:
        settings = QSettings()
        if not self.restoreGeometry(cast(QByteArray, settings.value("window/geometry", QByteArray()))):
            fit_to_screen(self, 1440, 900)
        if not self._splitter.restoreState(cast(QByteArray, settings.value("window/splitter", QByteArray()))):
            self.reset_layout()

    def _show_opening(self) -> Iterator[None]:
        """Turns to the tabs on which a project opens. Each may have to be built, so each has a turn of its own."""
        document = self.workspace.document
        place, name = initial_view(document)
        self.show_panel("Variables").setFocus()
        self.right.setCurrentWidget(self.pages["Result"])
        if name:
            self.workspace.select(name)
        if place:
            yield
            self.pages[_TAB_OF_SECTION[str(place[0])]].content.ensurePolished()
            yield
            if self.workspace.document is document:
                self._reveal(place, None)

    @Slot()
    def _swap_companion(self) -> None:
        """A panel on the left may bring its own picture, which gets a last tab on the right, so no other moves."""
        if self._companion is None:
            self._beside_companion = self.right.currentWidget()
        else:
            if self.right.currentWidget() is self._companion:
                self.right.setCurrentWidget(self._beside_companion)
            self.right.removeTab(len(_RIGHT))
            self._companion = None
        panel = self._left_panel()
        if panel not in self._companions:
            self._companions[panel] = panel.companion()
        self._companion = self._companions[panel]
        if self._companion is not None:
            self.right.setCurrentIndex(self.right.addTab(self._companion, panel.companion_title))

    @Slot(object, object)
    def _reveal(self, place: Place, span: Span | None) -> None:
        if place[:1] == ("settings",):
            self.header.settings.draws.setFocus()
        elif place and place[0] in _TAB_OF_SECTION:
            self.show_panel(_TAB_OF_SECTION[str(place[0])]).reveal(place, span)


def _sheet(tabs: QTabWidget) -> QFrame:
    sheet = QFrame()
    sheet.setObjectName("sheet")
    vbox(tabs, parent=sheet, margins=(1, 2, 1, 4))
    return sheet


def _dropped_path(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
