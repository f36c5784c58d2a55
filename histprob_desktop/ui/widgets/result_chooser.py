"""Chooses the result that a panel works on, down to its year or row."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from histprob_desktop.ui.results.year_row_chooser import PositionChooser
from histprob_desktop.ui.variables.dependencies_page import is_derived
from histprob_desktop.ui.widgets.combo_boxes import NameComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import hbox
from histprob_desktop.ui.workspace import Workspace


def result_instead(workspace: Workspace) -> str:
    """If a belief is selected, returns an output or else the last computed variable. Otherwise returns ""."""
    document, selected = workspace.document, workspace.variable
    if selected is None or is_derived(document, selected, False):
        return ""
    finals = [each for each in document.variables if each.output] + [*reversed(document.variables)]
    return next((each.name for each in finals if is_derived(document, each, False)), "")


class TargetChooser(QWidget):
    """Shows and sets the selected result. `positions`, which the owner places, appears for one over axes."""

    def __init__(self, workspace: Workspace, caption: str = "Result") -> None:
        super().__init__()
        self._workspace = workspace
        self.names = NameComboBox("Result", 20, placeholderText="Choose…")
        # In a narrow window the list gives way, or its tab would take room from the model on the left.
        self.names.setMinimumWidth(90)
        self.caption = PlainLabel(caption, "muted")
        self.positions = PositionChooser("Choose…")
        hbox(self.caption, self.names, parent=self, margins=0)
        self.names.chosen.connect(workspace.select)
        self.positions.changed.connect(lambda: workspace.set_target(self.positions.formula(workspace.selected)))
        for signal in (workspace.selection_changed, workspace.run_changed):
            signal.connect(self._follow)

    def prefer_result(self) -> None:
        if result := result_instead(self._workspace):
            self._workspace.select(result)

    def showEvent(self, event: object) -> None:
        self._follow()

    @Slot()
    def _follow(self) -> None:
        if not self.isVisible():
            return
        document, selected, run = self._workspace.document, self._workspace.selected, self._workspace.run
        names = [variable.name for variable in sorted(document.variables, key=lambda variable: not variable.output)]
        names += document.hypothesis_names
        names += [selected] if selected and selected not in names else []
        self.names.offer(self._workspace.titles, names)
        self.names.choose(selected)
        if result := run and run.results.get(selected):
            self.positions.set_axes(result.axes)
            if self.positions.formula(selected) != self._workspace.target:
                self._take_pick(self._workspace.target[len(selected) + 1 : -1] + ", ")
        # These two speak of the Result tab's chart.
        self.positions.hint.hide()
        self.positions.back.hide()

    def _take_pick(self, keys: str) -> None:
        at = []
        for axis in self.positions.axes:
            found = next((index for index in range(len(axis)) if keys.startswith(f"{axis.literal(index)}, ")), None)
            if found is None:
                break
            keys = keys[len(axis.literal(found)) + 2 :]
            at.append(found)
        self.positions.picked = bool(at) and len(at) == len(self.positions.axes)
        if self.positions.picked:
            self.positions.at = at
        self.positions.set_axes(self.positions.axes)
