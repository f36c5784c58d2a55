"""Shows the belief's curve, whose handles rewrite the formula, and the choice of result to watch meanwhile."""

from PySide6.QtCore import QSize, Signal, Slot
from PySide6.QtWidgets import QSizePolicy

from histprob_desktop.analysis.elicitation.belief_form_slots import read_statement, write_statement
from histprob_desktop.analysis.elicitation.drag_handles import dragged, handles
from histprob_desktop.analysis.elicitation.form_input import InputQuestion, checked
from histprob_desktop.analysis.elicitation.formula_distribution import SampledDistribution, fixed_distribution
from histprob_desktop.document.model import Variable
from histprob_desktop.figures.belief_preview import BeliefPreview, belief_preview
from histprob_desktop.figures.chart_spec import Scale
from histprob_desktop.problems import UserError
from histprob_desktop.ui.background_job import Job
from histprob_desktop.ui.beliefs.base_dialog import set_formula
from histprob_desktop.ui.charts.chart_view import ChartView
from histprob_desktop.ui.widgets.combo_boxes import NameComboBox
from histprob_desktop.ui.widgets.labels import tooltip
from histprob_desktop.ui.workspace import Workspace


class BeliefCurve(ChartView):
    """Draws a belief, with handles that can be dragged."""

    preview_changed = Signal()
    """`preview` has changed. It is None if the belief is impossible."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.preview: BeliefPreview | None = None
        self._workspace = workspace
        self._variable: Variable | None = None
        self._held_axis: Scale | None = None
        self._behind = False
        self._job = Job(workspace, self, urgent=True, finished=self._draw, failed=self._fail)
        self.setAccessibleName("The belief's curve. Tab to a handle, and move it with the arrow keys")
        self.drag_started.connect(self._start_drag)
        self.dragged.connect(self._drag)
        self.drag_finished.connect(self._end_drag)

    def sizeHint(self) -> QSize:
        return QSize(260, 110)

    def show_variable(self, variable: Variable) -> None:
        if self._variable and variable.name != self._variable.name:
            self.preview = None
            self.clear()
            self.preview_changed.emit()
        self._variable = variable
        # An exact curve follows within a frame, and greying it would only flicker.
        self.set_stale(self.preview is None or isinstance(self.preview.distribution, SampledDistribution))
        # Restarting for every movement of the mouse would never let a picture finish.
        self._behind = self._held_axis is not None and self._job.running
        if not self._behind:
            document, axis = self._workspace.document, self._held_axis
            self._job.start(lambda simulator, control: belief_preview(variable, document, simulator, control, axis))

    @Slot(object)
    def _draw(self, found: BeliefPreview) -> None:
        self.preview = found
        self.show_chart(found.chart)
        self._catch_up()

    @Slot(str)
    def _fail(self, message: str) -> None:
        """Greys the curve without a message, since the editor above gives one."""
        self.preview = None
        self.set_stale(True)
        self._catch_up()

    def _catch_up(self) -> None:
        self.preview_changed.emit()
        if self._behind and self._variable:
            self.show_variable(self._variable)

    @Slot(str)
    def _start_drag(self, slot: str) -> None:
        self._workspace.flush()
        self._workspace.end_merge()
        self._held_axis = self.chart.x if self.chart else None

    @Slot(str, float, float)
    def _drag(self, slot: str, x: float, y: float) -> None:
        variable, axis = self._variable, self._held_axis
        statement = read_statement(variable.formula) if variable else None
        if not (variable and statement and axis) or slot not in handles(statement):
            return
        # On a logarithmic axis a pixel is worth more the further right it lies.
        length = 100 * abs(float(axis.value(axis.share(x) + 0.01)) - x)
        moved = dragged(statement, slot, x, length, statement.unit(variable.unit))
        try:
            formula = checked(write_statement(moved, variable.formula))
            fixed_distribution(formula)
        except (InputQuestion, UserError):
            # The handle stops where the family can go no further.
            return
        set_formula(self._workspace, variable.name, f"Drag the belief {variable.name}", formula, merge="drag")

    @Slot(str)
    def _end_drag(self, slot: str) -> None:
        self._workspace.end_merge()
        self._held_axis = None
        if self._variable:
            self.show_variable(self._variable)


class WatchedResultBox(NameComboBox):
    """Chooses the result that the window shows. A drag turns to the final one, unless the user has chosen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Result to watch", 0)
        self._workspace = workspace
        self._chosen = False
        self._names: list[str] = []
        self.setToolTip(tooltip("The result shown on the right. It follows as you drag a handle."))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chosen.connect(self._choose)
        workspace.selection_changed.connect(self._follow)

    def show_names(self, names: list[str]) -> None:
        """Lists the belief itself, then what depends on it, the final result first."""
        self._chosen = self._chosen and names[:1] == self._names[:1]
        self._names = names
        self.offer(self._workspace.titles, names)
        self._follow()

    @Slot()
    def turn_to_result(self) -> None:
        if not self._chosen and self.count() > 1 and self._workspace.target == self._names[0]:
            self._workspace.set_target(self._names[1])

    @Slot(str)
    def _choose(self, name: str) -> None:
        self._chosen = True
        self._workspace.set_target(name)

    @Slot()
    def _follow(self) -> None:
        self.choose(self._workspace.target.partition("[")[0])
        self.setCurrentIndex(max(self.currentIndex(), 0))
