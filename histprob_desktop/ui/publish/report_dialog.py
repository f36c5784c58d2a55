"""Shows the dialog for Publish > Write a report, and writes the report."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from histprob_desktop.document.model import Document, ReportSettings
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.io.report import report_files
from histprob_desktop.io.report.section_assembly import SECTIONS
from histprob_desktop.language.bidi_text_isolation import isolated
from histprob_desktop.language.number_formatting import count_text
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.files.export_path_dialog import choose_file
from histprob_desktop.ui.publish.base_dialog import PublishDialog, RadioGroup, check_publishable, offer_to_open
from histprob_desktop.ui.widgets.labels import PlainLabel
from histprob_desktop.ui.widgets.layouts import Grid
from histprob_desktop.ui.widgets.progress_dialog import run_with_progress
from histprob_desktop.ui.workspace import Workspace

_TITLE = "Write a report"
_FORMATS = {"docx": "Word, to edit further", "pdf": "PDF, to print or send", "html": "Web page, in a single file"}
_MOST_NAMED = 4


class ReportDialog(PublishDialog):
    """Asks for the report's author, sections, colours and format."""

    def __init__(self, document: Document, parent: QWidget) -> None:
        author = QLineEdit(document.author, placeholderText="Leave empty for anonymous review")
        named = QWidget()
        form = QFormLayout(named)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Author", author)
        sections = {key: QCheckBox(each.title) for key, each in SECTIONS.items() if each.applies(document)}
        listed = QWidget()
        grid = Grid(listed)
        grid.addWidget(PlainLabel("Sections", "heading"), 0, 0)
        down = (len(sections) + 1) // 2
        for at, (key, box) in enumerate(sections.items()):
            box.setChecked(key not in document.report.without)
            grid.addWidget(box, 1 + at % down, at // down)
        greyscale = QCheckBox("&Greyscale figures, for print")
        greyscale.setChecked(document.report.greyscale)
        choice, featured = RadioGroup("Format", "report", _FORMATS), PlainLabel(_featured(document), "muted", wrap=True)
        super().__init__(parent, _TITLE, named, listed, featured, choice, greyscale)
        self.author, self.sections, self.greyscale, self.format = author, sections, greyscale, choice
        self._document = document
        for box in sections.values():
            box.toggled.connect(self._enable_save)
        self._enable_save()

    def document(self) -> Document:
        """Returns the project with the choices made here. Those on sections that are not offered stay as they were."""
        before = self._document.report.without
        without = [
            key for key in SECTIONS if (not self.sections[key].isChecked() if key in self.sections else key in before)
        ]
        settings = ReportSettings(tuple(without), self.greyscale.isChecked())
        return replace(self._document, author=self.author.text().strip(), report=settings)

    def _enable_save(self) -> None:
        self.save.setEnabled(any(box.isChecked() for box in self.sections.values()))


def _featured(document: Document) -> str:
    names = [isolated(variable.label or variable.name) for variable in document.variables if variable.output]
    if not names:
        return "It features your final results. To choose others, tick their Output boxes under Variables."
    more = f", and {count_text(len(names) - _MOST_NAMED, 'other')}" if len(names) > _MOST_NAMED else ""
    return f"It features your outputs: {'; '.join(names[:_MOST_NAMED])}{more}."


def write_report(workspace: Workspace, parent: QWidget) -> None:
    if not check_publishable(workspace, parent, _TITLE):
        return
    dialog = ReportDialog(workspace.document, parent)
    accepted, suffix, document = dialog.exec(), dialog.format.value, dialog.document()
    dialog.deleteLater()
    if not accepted:
        return
    workspace.edit("Change the report’s settings", document)
    if (path := choose_file(parent, _TITLE, f"{document.title} appendix", suffix)) is None:
        return

    def work(simulator: Simulator, control: TaskContext) -> list[str]:
        return list(report_files.write_report(document, path, simulator, control).gaps)

    if (gaps := run_with_progress(workspace, parent, "Writing the report", work)) is not None:
        offer_to_open(parent, _TITLE, path, *["It is incomplete, and says so."] * bool(gaps), *gaps)
