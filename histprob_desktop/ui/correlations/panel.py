"""The Correlations tab: which beliefs move together."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from histprob_desktop.analysis.correlation_consistency import (
    BeliefPair,
    CorrelationState,
    correlation_state,
    explain_clash,
    prior_draws,
    spearman_matrix,
)
from histprob_desktop.document import edits
from histprob_desktop.document.variants import pair_key
from histprob_desktop.engine.result_types import Floats
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place, Span
from histprob_desktop.ui.background_job import Work
from histprob_desktop.ui.correlations.matrix_editor import CorrelationMatrixModel, CorrelationMatrixView
from histprob_desktop.ui.correlations.pair_editor import PairEditor
from histprob_desktop.ui.correlations.repair_dialog import RepairDialog
from histprob_desktop.ui.theme import MARGIN, SPACING, icon, set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import Stretch, container, hbox, vbox
from histprob_desktop.ui.widgets.lazy_loading import LazyPage, load
from histprob_desktop.ui.widgets.panel_interface import Panel
from histprob_desktop.ui.widgets.visibility_gated_job import VisibleJob
from histprob_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from histprob_desktop.ui.correlations.effect_panel import EffectPanel

_MOST_SHOWN = 300
_CELLS_SHOWN = 30
"""The cells of a longer column appear only if they are judged or searched for."""
_SCENARIOS = 50_000


class CorrelationsPanel(Panel):
    """Shows the matrix of correlations, the editor of the chosen pair, and any clash."""

    help_page = "interdependence"
    companion_title = "Effect"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted: int | None = None
        self.matrix = CorrelationMatrixModel(workspace)
        self.view = CorrelationMatrixView(self.matrix)
        self.pair = PairEditor(workspace, self.matrix)
        self._beside = LazyPage(lambda: load("correlations.effect_panel:EffectPanel")(workspace), patient=True)
        self.search = accessible(QLineEdit(placeholderText="Find beliefs", clearButtonEnabled=True), "Find beliefs")
        self.search.setToolTip(tooltip("Separate several names with commas"))
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.only_judged = QCheckBox("Only judged")
        self.only_judged.setToolTip(tooltip("Hide the beliefs that are not correlated with any other"))
        self.show_achieved = QCheckBox("Show achieved")
        self.show_achieved.setToolTip(
            tooltip("The correlations measured in the scenarios. Discrete beliefs fall short.")
        )
        self.key = PlainLabel("", "muted", wrap=True)
        self.trouble = PlainLabel(wrap=True)
        self.repair_button = button("Preview the nearest valid set…", self._preview, "fix")
        self.narrow_button = button("Show only these", self._narrow, "fix")
        self.remove_button = button("Withdraw it", self._withdraw_faulty, "fix")
        self.banner = set_role(QFrame(), "error")
        self.empty = EmptyState(
            "Do any of your beliefs move together?",
            "Two quantities are interdependent if learning one would change your belief about the other. Once there "
            "are two beliefs whose limits are plain numbers, you can say so here.",
            [("Go to Variables", lambda: workspace.reveal(("variables",)))],
        )
        self._lay_out()

        self._surveying = VisibleJob(workspace, self, self._prepare_survey, urgent=True, finished=self._take_survey)
        self._surveying.outdated.connect(lambda: self.banner.setEnabled(False))
        self._measuring = VisibleJob(workspace, self, self._prepare_achieved, finished=self._take_achieved)
        self._measuring.outdated.connect(lambda: self._take_achieved(None))
        self._measuring.failed.connect(self.key.setText)
        workspace.model_changed.connect(self._surveying.refresh)
        workspace.model_changed.connect(self._measuring.refresh)
        workspace.document_changed.connect(self.matrix.repaint)
        for signal in (self.search.textChanged, self.only_judged.toggled, self.show_achieved.toggled):
            signal.connect(self._arrange)
        self.view.chosen.connect(self._choose)
        self.view.answer_wanted.connect(self.pair.take_answer)
        self.setFocusProxy(self.view)

    @property
    def effect(self) -> "EffectPanel":
        return cast("EffectPanel", self._beside.content)

    def companion(self) -> QWidget:
        return self._beside

    def reveal(self, place: Place, span: Span | None) -> None:
        self._wanted = int(place[1]) if len(place) > 1 else None
        self.search.clear()
        self._arrange()
        self.view.setFocus()

    def _lay_out(self) -> None:
        self._above = container(hbox((self.search, 1), self.only_judged, self.show_achieved, margins=0))
        remedies = hbox(self.repair_button, self.narrow_button, self.remove_button, Stretch())
        vbox(self.trouble, remedies, parent=self.banner)
        self.banner.hide()
        self.empty.hide()
        matrix = self._above, (self.empty, 100), (self.view, 100), self.key, self.banner
        margins = MARGIN, SPACING, MARGIN, SPACING
        vbox(*matrix, self.pair, (self.pair.reasons, 1), parent=self, margins=margins, spacing=5)

    def _prepare_survey(self) -> Work:
        document = self._workspace.document
        return lambda simulator, control: correlation_state(document, simulator)

    @Slot(object)
    def _take_survey(self, found: CorrelationState) -> None:
        self.matrix.survey = found
        enough = len(found.names) > 1 or bool(found.columns)
        self.empty.setVisible(not enough)
        for widget in (self._above, self.view, self.key, self.pair, self.pair.reasons):
            widget.setVisible(enough)
        problem = next(iter(found.problems.values()), None)
        self.trouble.setText(explain_clash(found) if found.clash else problem.text if problem else "")
        self.repair_button.setVisible(bool(found.clash))
        self.narrow_button.setVisible(bool(found.clash) and len(found.names) > 8)
        self.remove_button.setVisible(not found.clash)
        self.banner.setVisible(problem is not None)
        self.banner.setEnabled(True)
        self.effect.set_clash(bool(found.clash))
        self._arrange()

    @Slot()
    def _arrange(self) -> None:
        found = self.matrix.survey
        if found is None or self._surveying.due:
            return
        ends, names = self.pair.ends, self._matching(found)
        self.matrix.shows_achieved = self.show_achieved.isChecked()
        self.matrix.show(found, names[:_MOST_SHOWN])
        if self._wanted is not None or not self.view.currentIndex().isValid():
            self._choose_pair(found, ends)
        self._choose()
        self._measuring.refresh()
        if not names:
            self.key.setText("No belief matches. Separate the names that you are looking for with commas.")
        elif found.clash:
            self.key.setText("Dashed: judgements that clash. What they imply is unknown until they agree.")
        elif self.matrix.shows_achieved:
            self.key.setText("Measured in the scenarios. Blank: unrelated.")
        elif found.document.correlations:
            self.key.setText("Bold: stated by you.   (In brackets): implied.   Blank: unrelated.")
        else:
            self.key.setText("Do two beliefs move together? Choose the square where they meet.")
        if len(names) > _MOST_SHOWN:
            self.key.setText(f"{self.key.text()} Only {_MOST_SHOWN} of {len(names):,} are shown: search for the rest.")

    def _matching(self, found: CorrelationState) -> list[str]:
        correlations = found.document.correlations
        judged = {name for at, names in found.members.items() if not correlations[at].within for name in names}
        whole = {pair_key(each.ends) for each in correlations if each.within}
        judged |= {column for column in found.columns if pair_key((column, column)) in whole}
        names = [name for name in found.names if name in judged] if self.only_judged.isChecked() else found.names
        *finished, last = (normalise_name(word.strip()) for word in self.search.text().split(","))
        # Before a comma, a whole name means just that one: v1 and not also v10.
        exact = set(finished).intersection(map(normalise_name, found.names))
        parts = [word for word in (*finished, last) if word and word not in exact]
        if exact or parts:
            texts = {name: normalise_name(f"{name} {self._workspace.titles(name)}") for name in names}
            return [name for name in names if normalise_name(name) in exact or any(map(texts[name].count, parts))]
        hidden = {cell for cells in found.columns.values() if len(cells) > _CELLS_SHOWN for cell in cells} - judged
        return [name for name in names if name not in hidden]

    def _choose_pair(self, found: CorrelationState, before: BeliefPair | None) -> None:
        """Selects the pair that was asked for, or else the one chosen before, the first stated, or any."""
        spelt = {pair_key((name, name)): name for name in self.matrix.names}
        correlations = found.document.correlations
        asked = correlations[self._wanted : self._wanted + 1] if self._wanted is not None else ()
        self._wanted = None
        candidates = [
            *(each.ends for each in asked),
            *([before] if before else []),
            *(c.ends for c in correlations[:1]),
        ]
        for ends in candidates:
            a, b = (spelt.get(pair_key((end, end))) for end in ends)
            if a and b:
                self.view.choose((a, b))
                return
        cells = (self.matrix.index(row, column) for row, column in ((0, 1), (0, 0), (1, 1)))
        self.view.setCurrentIndex(next((cell for cell in cells if self.matrix.ends(cell)), self.matrix.index(0, 0)))

    @Slot()
    def _choose(self) -> None:
        ends = self.matrix.ends(self.view.currentIndex())
        self.pair.bind(ends)
        self.effect.show_pair(ends and self.matrix.beliefs(ends), bool(ends and self.matrix.unsettled(ends)))

    def _prepare_achieved(self) -> Work | None:
        found, document = self.matrix.survey, self._workspace.document
        if found is None or self._surveying.due or not self.matrix.shows_achieved:
            return None
        shown = dict.fromkeys(cell for name in self.matrix.names for cell in found.columns.get(name, [name])[:2])
        names = [name for name in shown if name in found.copula_rows or (name.endswith("]") and not found.problems)]
        rows = {name: row for row, name in enumerate(names)}
        if not names:
            return None
        return lambda simulator, control: (
            rows,
            spearman_matrix(prior_draws(document, names, simulator, control, _SCENARIOS)),
        )

    @Slot(object)
    def _take_achieved(self, measured: tuple[Mapping[str, int], Floats] | None) -> None:
        self.matrix.achieved = measured
        self.matrix.repaint()

    def _narrow(self) -> None:
        if found := self.matrix.survey:
            names = dict.fromkeys(name for at in found.clash for name in found.members[at])
            self.search.setText("".join(f"{name}, " for name in names))

    def _preview(self) -> None:
        if self.matrix.survey:
            # The button goes with the clash, and the focus would pass to the run's settings.
            self.view.setFocus()
            RepairDialog(self._workspace, self.matrix.survey, self).open()

    def _withdraw_faulty(self) -> None:
        if self.matrix.survey:
            place = ("correlations", next(iter(self.matrix.survey.problems)))
            self._workspace.edit("Withdraw a correlation", edits.remove(self._workspace.document, place))
