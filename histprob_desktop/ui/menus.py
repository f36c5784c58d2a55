"""Builds the menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt, SignalInstance, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu

from histprob_desktop.ui import theme
from histprob_desktop.ui.learning.menu_actions import add_learning_actions
from histprob_desktop.ui.tab_order import first_tab_stop
from histprob_desktop.ui.widgets.labels import caption
from histprob_desktop.ui.widgets.lazy_loading import load, run_command
from histprob_desktop.ui.widgets.menu_actions import add_action

if TYPE_CHECKING:
    from histprob_desktop.ui.window import MainWindow

_Key = QKeySequence.StandardKey
_APPEARANCES: dict[theme.Mode, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def add_menus(window: "MainWindow") -> None:
    bar = window.menuBar()
    window.files.add_actions(bar.addMenu("&File"))
    _add_edit_menu(window, bar.addMenu("&Edit"))
    _add_model_menu(window, bar.addMenu("&Model"))
    _add_publish_menu(window, bar.addMenu("&Publish"))
    _add_view_menu(window, bar.addMenu("&View"))
    _add_help_menu(window, bar.addMenu("&Help"))


def _command(window: "MainWindow", name: str) -> Callable[[], None]:
    return partial(run_command, name, window.workspace, window)


def _add_edit_menu(window: "MainWindow", menu: QMenu) -> None:
    stack = window.workspace.undo_stack
    undo = _UndoRedoAction(menu, "&Undo", stack.undoTextChanged, stack.canUndoChanged)
    undo.setShortcuts(_Key.Undo)
    undo.triggered.connect(stack.undo)
    redo = _UndoRedoAction(menu, "&Redo", stack.redoTextChanged, stack.canRedoChanged)
    redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
    redo.triggered.connect(stack.redo)
    menu.addSeparator()
    for text, key in (("Cu&t", _Key.Cut), ("&Copy", _Key.Copy), ("&Paste", _Key.Paste)):
        # The keys are only shown: each widget handles them for itself.
        shown = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        add_action(menu, f"{text}\t{shown}", partial(_send_to_focus, window, key))
    menu.addSeparator()
    add_action(menu, "&Find a variable", lambda: window.show_panel("Variables").find_variable(), _Key.Find)
    add_action(menu, "Project title and &notes…", window.header.edit_notes)


class _UndoRedoAction(QAction):
    """Names the step to undo or redo. Qt's own action would take an & in that name for a shortcut."""

    def __init__(self, menu: QMenu, verb: str, named: SignalInstance, possible: SignalInstance) -> None:
        super().__init__(verb, menu)
        self._verb = verb
        self.setEnabled(False)
        possible.connect(self.setEnabled)
        named.connect(self._name)
        menu.addAction(self)

    @Slot(str)
    def _name(self, step: str) -> None:
        self.setText(f"{self._verb} {caption(step[:1].lower() + step[1:])}".strip())


def _send_to_focus(window: "MainWindow", key: _Key) -> None:
    if widget := window.focusWidget():
        if own := [action for action in widget.actions() if QKeySequence(key) in action.shortcuts()]:
            own[0].trigger()
            return
        pressed = QKeySequence(key)[0]  # type: ignore[index]
        QCoreApplication.sendEvent(widget, QKeyEvent(QEvent.Type.KeyPress, pressed.key(), pressed.keyboardModifiers()))


def _add_model_menu(window: "MainWindow", menu: QMenu) -> None:
    """Adds the commands in groups: beliefs, evidence, tables, dates, change through time, and the run."""

    def add(text: str, dialog: str, *keys: str, name: str = "") -> None:
        add_action(menu, text, _command(window, dialog), *keys).setObjectName(name)

    add_action(menu, "Add a &belief", lambda: window.show_panel("Variables").add_belief(), "Ctrl+B")
    add_action(menu, "Add a &formula", lambda: window.show_panel("Variables").add_formula(), "Ctrl+Shift+B")
    add("&Guide me through a belief…", "beliefs.elicitation_wizard:GuideDialog", "Ctrl+G", name="guide")
    add("Insert a &measure…", "variables.historical_units_dialog:MeasureDialog")
    add("What if I am &overconfident?…", "beliefs.widening_effect_dialog:show_overconfidence")
    menu.addSeparator()
    weigh = add_action(menu, "&Weigh evidence for a claim", lambda: window.show_panel("Evidence").ask_question())
    weigh.setObjectName("question")
    add_learning_actions(menu, window.workspace, window)
    menu.addSeparator()
    add("&Import a table…", "tables.import_dialog:import_table", "Ctrl+I")
    add("Measure ine&quality…", "tables.inequality_dialog:measure_inequality")
    menu.addSeparator()
    add("Chart &dated finds…", "tables.finds_chart_dialog:chart_finds", name="finds")
    add("Order a&nd phases…", "chronology.event_order_dialog:order_events", name="order")
    add("&Add a radiocarbon date…", "beliefs.radiocarbon_dialog:RadiocarbonDialog")
    menu.addSeparator()
    add_action(menu, "Add an axis of &years", lambda: window.show_panel("Tables").add_axis())
    add_action(menu, "Build a stoc&k that grows…", lambda: window.show_panel("Tables").build_stock())
    add("Work out an ag&e structure…", "tables.stable_population_dialog:PopulationDialog")
    menu.addSeparator()
    add_action(menu, "Go to the next &problem", window.problems.go_to_next, "F8")
    add_action(menu, "&Stop the run", window.workspace.runner.stop, "Ctrl+.")


def _add_publish_menu(window: "MainWindow", menu: QMenu) -> None:
    add_action(menu, "Co&py the figure", partial(_press_on_chart, window, "copy_button"), "Ctrl+Shift+C")
    add_action(menu, "&Save the figure…", partial(_press_on_chart, window, "save_button"), "Ctrl+Shift+F")
    add_action(menu, "Figures &kept in the project…", _command(window, "charts.saved_figures_dialog:FiguresDialog"))
    menu.addSeparator()
    add_action(
        menu, "Write a &report (Word, PDF, web)…", _command(window, "publish.report_dialog:write_report"), "Ctrl+R"
    )
    add_action(menu, "&Copy the table of results", _command(window, "publish.table_copying:copy_results_table"))
    add_action(menu, "Copy the table of &assumptions", _command(window, "publish.table_copying:copy_assumptions_table"))
    # On Linux, text fields take Ctrl+E for themselves.
    add_action(menu, "&Export data…", _command(window, "publish.data_export_dialog:export_data"), "Ctrl+Shift+E")


def _press_on_chart(window: "MainWindow", name: str) -> None:
    """Clicks the button `name` of the chart that has the focus, or else of the first chart on the right."""
    panels = window.right.findChildren(load("charts.panel:ChartPanel"))
    ready = [panel for panel in panels if panel.isVisible() and getattr(panel, name).isEnabled()]
    if ready:
        getattr(max(ready, key=lambda panel: panel.isAncestorOf(window.focusWidget() or window)), name).click()
    else:
        window.workspace.announce("No figure is on show. Choose a result first.")


def _add_view_menu(window: "MainWindow", menu: QMenu) -> None:
    def go_to(title: str) -> None:
        panel = window.show_panel(title)
        panel.setFocus()
        if window.focusWidget() is panel and (stop := first_tab_stop(panel)):
            stop.setFocus(Qt.FocusReason.TabFocusReason)

    for number, title in enumerate(window.pages, 1):
        add_action(menu, title, partial(go_to, title), f"Ctrl+{number}")
        if number == window.left.count():
            menu.addSeparator()
    menu.addSeparator()
    appearance = menu.addMenu("&Appearance")
    group = QActionGroup(appearance)
    for mode, text in _APPEARANCES.items():
        action = group.addAction(add_action(appearance, text, partial(_choose_appearance, mode), checkable=True))
        action.setChecked(mode == theme.notifier().mode)
    add_action(menu, "&Reset the layout", window.reset_layout)


def chosen_appearance() -> theme.Mode:
    stored = QSettings().value("appearance")
    return next((mode for mode in _APPEARANCES if mode == stored), "system")


def _choose_appearance(mode: theme.Mode) -> None:
    QSettings().setValue("appearance", mode)
    theme.set_mode(mode)


def _add_help_menu(window: "MainWindow", menu: QMenu) -> None:
    add_action(
        menu, "&Help for this panel", lambda: load("help.manual_window:show_help")(window.help_page(), window), "F1"
    )
    add_action(menu, "&Tutorial", lambda: load("help.manual_window:show_help")("tutorial", window))
    add_action(menu, "The whole &manual", lambda: load("help.manual_window:show_help")("index", window))
    menu.addSeparator()
    about = add_action(menu, "&About HistProb", _command(window, "help.about:show_about"))
    about.setMenuRole(QAction.MenuRole.AboutRole)
