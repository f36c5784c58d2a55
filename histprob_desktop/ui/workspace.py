"""The open project as the panels see it: the document, its history, the selection and the latest figures."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from msgspec import Struct
from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QUndoCommand, QUndoStack

from histprob_desktop.document import edits
from histprob_desktop.document.display_names import Titles
from histprob_desktop.document.model import NAMED_SECTIONS, Document, Variable
from histprob_desktop.engine.result_types import Run
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.language.tokens import tokens
from histprob_desktop.problems import Place, Span, UserError
from histprob_desktop.ui.staged_runner import RunEvents, Runner
from histprob_desktop.ui.worker import Worker

if TYPE_CHECKING:
    from histprob_desktop.engine.simulator import Simulator

_PROSE = {"rationale", "sources", "title", "notes", "figures", "rounds", "thresholds", "author", "report"}
_PROSE_OF_VARIABLE = _PROSE | {"group", "published"}
_MAX_CANDIDATES = 50


class Workspace(QObject):
    """Holds the open document, its undo history, the selection and the latest run. All panels share one."""

    document_changed = Signal()
    """After any edit, undo or reset. `stale` is already true if a figure may have changed."""
    model_changed = Signal()
    """After `document_changed`, unless only prose changed: a rationale, a title, a saved figure."""
    selection_changed = Signal()
    """`selected` or `target` changed."""
    together_changed = Signal()
    """`selected_together` changed."""
    run_changed = Signal()
    """`run` or `stale` changed."""
    outcome_changed = Signal()
    """`runner.outcome` changed."""
    run_started = Signal()
    progressed = Signal(float)
    stop_requested = Signal()
    busy_changed = Signal()
    """`worker.busy` may have changed."""
    _posted = Signal(object)
    revealed = Signal(object, object)
    """With a place and a span or None."""
    flush_requested = Signal()
    """Editors that hold typed text back until Enter must commit it now."""
    announced = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document()
        self.titles = Titles(self.document)
        """Gives the label for a name in `document`."""
        self.selected = ""
        """The name of a result: a variable, `question.hypothesis` or `table.column`. Empty if there is none."""
        self.target = ""
        """`selected`, or with a chosen year or row the formula that picks it."""
        self.selected_together: tuple[str, ...] = ()
        """The names of the selected variables, if there are several."""
        self.completing = False
        """Whether a list of completions is open, so that a name is known to be half typed."""
        self.undo_stack = QUndoStack(self)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.worker = Worker(self._posted.emit, self.busy_changed.emit)
        signals = self.run_started, self.run_changed, self.outcome_changed, self.progressed, self.stop_requested
        self.runner = Runner(self.worker, RunEvents(*(signal.emit for signal in signals)))
        self._gesture = 0

    @property
    def run(self) -> Run | None:
        """Fills in stages, `target` first. `is_final` tells first figures from finished ones."""
        return self.runner.run

    @property
    def stale(self) -> bool:
        """Whether `run` belongs to an earlier document."""
        return self.runner.stale

    @property
    def simulator(self) -> "Simulator":
        """Loads the engine if need be: use it inside a `Job`, not on the GUI thread."""
        return self.worker.simulator

    @property
    def selected_index(self) -> int | None:
        """Where in `document.variables` the selected variable is."""
        return _index_of(self.document, self.selected)

    @property
    def variable(self) -> Variable | None:
        """The selected variable."""
        index = self.selected_index
        return None if index is None else self.document.variables[index]

    def is_final(self, name: str) -> bool:
        return name in self.runner.final

    def edit(self, label: str, document: Document, merge: Hashable = None, *, select: str | None = None) -> None:
        """Applies an edit. Successive edits with equal `merge` keys are one undo step, until `end_merge`."""
        if document != self.document:
            key = None if merge is None else (merge, self._gesture)
            self.undo_stack.push(_EditCommand(self, label, document, select, key))

    def put(self, label: str, place: Place, value: object, merge: Hashable = None, select: str | None = None) -> None:
        """Stores `value` at `place`, as an edit."""
        self.edit(label, edits.put(self.document, place, value), merge, select=select)

    def try_edit(self, label: str, change: Callable[[Document], Document]) -> bool:
        """Applies `change` and returns True, or announces its `UserError` and returns False."""
        try:
            document = change(self.document)
        except UserError as error:
            self.announce(error.message)
            return False
        self.edit(label, document)
        return True

    def end_merge(self) -> None:
        self._gesture += 1

    def flush(self) -> None:
        """Brings half-finished typing into the document: call it before saving or closing."""
        self.flush_requested.emit()

    def reset(self, document: Document) -> None:
        """Opens another project, with no history."""
        self.flush()
        self.undo_stack.clear()
        self.runner.forget()
        self.selected = self.target = ""
        self._show(document, _main_result(document), fresh=True)

    def select(self, name: str) -> None:
        if name != self.selected:
            before = self.document
            self.flush()
            self.end_merge()
            self.selected = name if self.document is before else _selection_after_edit(before, self.document, name)
            self._aim(self.selected)

    def select_together(self, names: tuple[str, ...]) -> None:
        if (names := names if len(names) > 1 else ()) != self.selected_together:
            self.selected_together = names
            self.together_changed.emit()

    def set_target(self, formula: str) -> None:
        if formula != self.target:
            self._aim(formula)

    def reveal(self, place: Place, span: Span | None = None) -> None:
        """Brings up the panel that holds `place`, which puts the cursor there."""
        self.revealed.emit(place, span)

    def reveal_variable(self, name: str) -> None:
        self.reveal(("variables", _index_of(self.document, name) or 0))

    def announce(self, message: str) -> None:
        """Shows a passing remark, such as "Copied"."""
        self.announced.emit(message)

    def resume(self) -> None:
        """Runs again after Stop. Panels hear of it as of a change, so that they start their own work afresh."""
        self._show(self.document, self.selected, fresh=True)

    def close(self) -> None:
        self.worker.close()
        # The stack announces changes as it is destroyed, when its listeners may be gone.
        self.undo_stack.blockSignals(True)

    def _aim(self, target: str) -> None:
        self.target = target
        if self.runner.stopped and not self.is_final(target):
            self.resume()
        else:
            self.runner.aim(target)
            self.selection_changed.emit()

    @Slot(object)
    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _show(self, document: Document, selected: str | None, fresh: bool = False) -> None:
        before, self.document, self.titles = self.document, document, Titles(document)
        if selected is None:
            selected = _selection_after_edit(before, document, self.selected)
        moved = selected != self.selected
        if moved or not _names_survive(before, document, self.target):
            moved = True
            self.selected = self.target = selected
        model_changed = fresh or not _same_figures(before, document)
        if model_changed:
            self.runner.rerun(document, self.target)
        elif moved:
            self.runner.aim(self.target)
        self.document_changed.emit()
        if model_changed:
            self.model_changed.emit()
        if moved or fresh:
            self.selection_changed.emit()
        if model_changed:
            self.run_changed.emit()


class _EditCommand(QUndoCommand):
    """Records one edit as the documents before and after it, which share their unchanged parts."""

    def __init__(self, workspace: Workspace, label: str, after: Document, select: str | None, key: Hashable) -> None:
        super().__init__(label)
        self._workspace = workspace
        self._before = (workspace.document, workspace.selected)
        self.after = (after, select)
        self.key = key

    def id(self) -> int:
        return -1 if self.key is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _EditCommand) or other.key != self.key:
            return False
        self.after = other.after
        self.setObsolete(self.after[0] == self._before[0])
        return True

    def redo(self) -> None:
        self._workspace._show(*self.after)
        self.after = (self.after[0], self._workspace.selected)

    def undo(self) -> None:
        self._workspace._show(*self._before)


def _main_result(document: Document) -> str:
    """Returns the first output or, failing that, the last variable that uses others and is not itself used."""
    if outputs := [variable.name for variable in document.variables if variable.output]:
        return outputs[0]
    last = document.variables[-_MAX_CANDIDATES:]
    uses = [{normalise_name(token.text) for token in tokens(variable.formula[:1000])} for variable in last]
    names = names_in(document)
    for variable, used in zip(reversed(last), reversed(uses), strict=True):
        others = (each for each in uses if each is not used)
        if used & names and not any(normalise_name(variable.name) in each for each in others):
            return variable.name
    return last[-1].name if last else ""


def _index_of(document: Document, name: str) -> int | None:
    names = [variable.name for variable in document.variables]
    if name in names:
        return names.index(name)
    return next((index for index, other in enumerate(names) if normalise_name(other) == normalise_name(name)), None)


def _selection_after_edit(before: Document, after: Document, name: str) -> str:
    """Returns what stays selected: the same item under its new name, or else its neighbour."""
    index = _index_of(before, name)
    if index is None:
        return name if _names_survive(before, after, name) else ""
    if any(variable.name == name for variable in after.variables):
        return name
    identity = before.variables[index].id or name
    for variable in after.variables:
        if (variable.id or variable.name) == identity:
            return variable.name
    return after.variables[min(index, len(after.variables) - 1)].name if after.variables else ""


def _names_survive(before: Document, after: Document, target: str) -> bool:
    """Whether everything that `target` names has survived an edit."""
    gone = set() if _names(before) == _names(after) else names_in(before) - names_in(after)
    return not any(normalise_name(token.text) in gone for token in tokens(target))


def names_in(document: Document) -> set[str]:
    """Returns the normalised names of the document's variables, questions, tables and axes."""
    return set(map(normalise_name, _names(document)))


def _names(document: Document) -> list[str]:
    return [item.name for section in NAMED_SECTIONS for item in getattr(document, section)]


def _same_figures(a: object, b: object) -> bool:
    """Whether two documents, or like parts of them, differ only in what the engine does not read."""
    if a is b:
        return True
    if isinstance(a, Struct) and type(a) is type(b):
        ignored = _PROSE_OF_VARIABLE if isinstance(a, Variable) else _PROSE
        return all(_same_figures(getattr(a, f), getattr(b, f)) for f in a.__struct_fields__ if f not in ignored)
    if isinstance(a, tuple) and isinstance(b, tuple) and a and isinstance(a[0], Struct):
        return len(a) == len(b) and all(map(_same_figures, a, b))
    return a == b
