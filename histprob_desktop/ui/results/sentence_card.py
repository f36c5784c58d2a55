"""Shows a result in one sentence, with its sampling error."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QGridLayout

from histprob_desktop.ui.theme import MARGIN, SPACING, set_role
from histprob_desktop.ui.widgets.buttons import button
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible, tooltip
from histprob_desktop.ui.workspace import Workspace

_SAMPLING_TIP = (
    "Another set of random scenarios would give slightly different figures. The sampling error (standard error) says "
    "by about how much. More scenarios make it smaller, but do not narrow the credible interval."
)


class SentenceCard(QFrame):
    """Shows the sentence under the Result tab's chart, and copies it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.sentence = PlainLabel(wrap=True, selectable=True)
        self.sampling = PlainLabel("", "muted", wrap=True)
        self.sampling.setToolTip(tooltip(_SAMPLING_TIP))
        self.copy_button = accessible(button("Copy sentence", self._copy), "Copy sentence")
        grid = QGridLayout(set_role(self, "card"))
        grid.setContentsMargins(MARGIN, SPACING, SPACING, SPACING)
        grid.setVerticalSpacing(2)
        grid.addWidget(self.sentence, 0, 0)
        grid.addWidget(self.sampling, 1, 0)
        grid.addWidget(self.copy_button, 0, 1, 2, 1)
        grid.setColumnStretch(0, 1)
        # Room for two lines, so that the chart does not jump as the sentence grows and shrinks.
        grid.setRowMinimumHeight(0, 2 * self.fontMetrics().lineSpacing() + 2)

    def show_sentences(self, sentence: str, sampling: str) -> None:
        self.sentence.setText(sentence)
        self.sampling.setText(sampling)
        for widget in (self.sentence, self.copy_button):
            widget.setEnabled(True)

    def set_stale(self, reason: str) -> None:
        self.sampling.setText(f"Out of date: {reason}")
        for widget in (self.sentence, self.copy_button):
            widget.setEnabled(False)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.sentence.text())
        final = self._workspace.is_final(self._workspace.target)
        self._workspace.announce("Sentence copied" if final else "Copied, but the figures are still rough")
