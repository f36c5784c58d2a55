"""Asks for the correlation of one pair of beliefs, in a historian's terms."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QSizePolicy, QSlider, QSpinBox, QWidget

from histprob_desktop.analysis.correlation_consistency import (
    STRENGTHS,
    BeliefPair,
    concordance_probability,
    pair_title,
    rank_from_concordance,
    rank_text,
    with_rank,
)
from histprob_desktop.ui.correlations.matrix_editor import CorrelationMatrixModel
from histprob_desktop.ui.theme import SPACING
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.widgets.layouts import hbox, vbox
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.workspace import Workspace

_SCALE = "Above 50%: together. 50%: unrelated. Below: opposite."


class PairEditor(QWidget):
    """Edits one correlation as a chance, in words or as a rank. The owner places `reasons` in the room that is left."""

    def __init__(self, workspace: Workspace, matrix: CorrelationMatrixModel) -> None:
        super().__init__()
        self._workspace, self._matrix = workspace, matrix
        self.ends: BeliefPair | None = None
        self.title = PlainLabel("", "heading", wrap=True)
        self.question = PlainLabel(wrap=True)
        self.status = PlainLabel("", "muted", wrap=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setMinimumWidth(60)
        self.chance = accessible(QSpinBox(maximum=100, suffix="%"), "The same chance, in per cent")
        self.strength = QComboBox(placeholderText="Or in words…", maxVisibleItems=len(STRENGTHS))
        self.strength.addItems(list(STRENGTHS))
        self.strength.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.strength.placeholderText()) + 40)
        self.rank = accessible(QDoubleSpinBox(minimum=-1, maximum=1, singleStep=0.05), "Rank correlation")
        for box in (self.chance, self.rank):
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("100%") + 38)
            # Otherwise the 7 of a half-typed 75 would be taken for an answer.
            box.setKeyboardTracking(False)
        self.rank.setToolTip(tooltip("Spearman's rank correlation, from −1 to 1"))
        self.trusted = QCheckBox("Trusted")
        self.trusted.setToolTip(tooltip("If judgements clash, the nearest valid set leaves this one as it is"))
        self.withdraw = button("Withdraw", lambda: self._state(None), "link", "Make no judgement on this pair")
        self.reasons = RationaleEditor(workspace)
        self.reasons.setMinimumHeight(self.reasons.minimumSizeHint().height())
        self.reasons.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.slider.setAccessibleName("Chance that both are above their middle estimates")
        self.strength.setAccessibleName("Strength")

        top = hbox((self.title, 1), self.trusted, self.withdraw)
        answer = hbox((self.slider, 1), self.chance, self.strength, PlainLabel("Correlation", "muted"), self.rank)
        vbox(top, self.question, answer, self.status, parent=self, margins=0, spacing=SPACING - 2)

        for control in (self.slider, self.chance):
            control.valueChanged.connect(self._answer)
        self.slider.sliderReleased.connect(workspace.end_merge)
        self.rank.valueChanged.connect(lambda rank: self._state(round(rank, 2), merge=True))
        self.strength.textActivated.connect(lambda name: self._state(STRENGTHS[name]))
        self.trusted.clicked.connect(self._trust)
        workspace.document_changed.connect(self.refresh)

    def bind(self, ends: BeliefPair | None) -> None:
        self.ends = ends
        self.refresh()

    @Slot()
    def take_answer(self) -> None:
        self.chance.setFocus()
        self.chance.selectAll()

    @Slot()
    def refresh(self) -> None:
        ends = self.ends
        index = None if ends is None else self._matrix.judgement(ends)
        stated = None if index is None else self._workspace.document.correlations[index]
        rank = stated.rank if stated else self._matrix.implied(ends) if ends else 0.0
        self.setEnabled(ends is not None)
        self.title.setText(pair_title(ends, self._workspace.titles) if ends else "No pair is chosen")
        self.question.setText(self._question(ends) if ends else "Choose a square where two beliefs meet.")
        self.status.setText(self._status(ends, rank, stated is not None) if ends else "")
        self.reasons.bind(None if index is None else ("correlations", index))
        self.reasons.rationale.setPlaceholderText("Why do you believe this?" if stated else "Answer the question first")
        self.withdraw.setEnabled(stated is not None)
        self.trusted.setEnabled(stated is not None)
        self.trusted.setChecked(stated is not None and stated.locked)
        ranks = list(STRENGTHS.values())
        self.strength.setCurrentIndex(ranks.index(rank) if stated and rank in ranks else -1)
        with QSignalBlocker(self.slider), QSignalBlocker(self.chance), QSignalBlocker(self.rank):
            self.rank.setValue(rank)
            self.slider.setValue(round(100 * concordance_probability(rank)))
            self.chance.setValue(self.slider.value())

    def _question(self, ends: BeliefPair) -> str:
        a, b = map(self._workspace.titles.quoted, ends)
        if ends[0] == ends[1]:
            a, b = f"one row of {a}", "any other given row"
        return f"If you learned that {a} was above your middle estimate, how likely is it that {b} was too?"

    def _status(self, ends: BeliefPair, rank: float, stated: bool) -> str:
        if stated:
            return _SCALE
        if self._matrix.unsettled(ends):
            return "You have not judged this pair."
        if abs(rank) >= 0.005:
            return f"You have not judged this pair. Your other judgements imply {rank_text(rank)}, and that is used."
        return f"Not judged yet. {_SCALE}"

    @Slot(int)
    def _answer(self, per_cent: int) -> None:
        # The fewest decimals that give the same answer back.
        ranks = (round(rank_from_concordance(per_cent / 100), places) + 0.0 for places in range(2, 7))
        self._state(next(rank for rank in ranks if round(100 * concordance_probability(rank)) == per_cent), merge=True)

    def _state(self, rank: float | None, merge: bool = False) -> None:
        if self.ends:
            label = "Withdraw a correlation" if rank is None else "State a correlation"
            self._workspace.edit(
                label, with_rank(self._workspace.document, self.ends, rank), self.ends if merge else None
            )

    @Slot(bool)
    def _trust(self, trusted: bool) -> None:
        if self.ends and (index := self._matrix.judgement(self.ends)) is not None:
            self._workspace.put(
                "Trust a correlation" if trusted else "Stop trusting a correlation",
                ("correlations", index, "locked"),
                trusted,
            )
