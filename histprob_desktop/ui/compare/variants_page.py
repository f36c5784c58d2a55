"""Shows and edits variants, which are named sets of rival assumptions."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QDoubleSpinBox, QScrollArea, QWidget

from histprob_desktop.analysis.comparison.round_snapshots import adopt
from histprob_desktop.analysis.comparison.version_results import variant_results
from histprob_desktop.analysis.correlation_consistency import pair_title, rank_text
from histprob_desktop.document import edits, variants
from histprob_desktop.document.model import Correlation, Document, Variant
from histprob_desktop.language.syntax_tree import normalise_name
from histprob_desktop.problems import Place, UserError
from histprob_desktop.ui.compare.base_page import VersionsPage
from histprob_desktop.ui.compare.name_field import VersionNameField
from histprob_desktop.ui.compare.variant_change_menu import ChangeMenu
from histprob_desktop.ui.widgets.buttons import Button, button, icon_button
from histprob_desktop.ui.widgets.empty_state import EmptyState
from histprob_desktop.ui.widgets.formula_line import FormulaLine
from histprob_desktop.ui.widgets.labels import PlainLabel, tooltip
from histprob_desktop.ui.widgets.layouts import Grid, hbox, vbox
from histprob_desktop.ui.widgets.rationale_editor import RationaleEditor
from histprob_desktop.ui.workspace import Workspace

_LINES_SHOWN = 3


class VariantsPage(VersionsPage):
    """Lists the main model and its variants with their results."""

    first_row = 1
    version_results = staticmethod(variant_results)

    def __init__(self, workspace: Workspace) -> None:
        self.editor = VariantEditor(workspace)
        empty = EmptyState(
            "What if another scholar is right?",
            "A variant replaces some of your beliefs, table cells or correlations with rival ones, or leaves out "
            "evidence. It runs on the same random numbers as your model, so any change in the result comes from the "
            "assumptions alone.",
            [("Add a variant", lambda: self.add())],
        )
        super().__init__(workspace, "variants", empty, self.editor)
        self.chart.buttons.insertWidget(0, button("Add a variant", self.add))

    def names(self) -> list[str]:
        return ["Main model", *(variant.name for variant in self.workspace.document.variants)]

    def bind(self, index: int | None) -> None:
        self.editor.bind(index)

    def add(self) -> None:
        document = self.workspace.document
        name = edits.fresh_name(document, f"Variant {len(document.variants) + 1}", ("variants",))
        self.workspace.edit("Add a variant", edits.insert(document, ("variants",), Variant(name)))
        self.choose(len(document.variants))
        self.editor.name.setFocus()
        self.editor.name.selectAll()


class VariantEditor(QWidget):
    """Edits the name, changes and rationale of one variant."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._index: int | None = None
        self._shown: object = None
        self.lines: dict[str, FormulaLine] = {}
        self.name = VersionNameField(workspace, "Name of the variant")
        self.ranks: list[QDoubleSpinBox] = []
        self.others = ChangeMenu(self, lambda: (workspace.document, self._variant))
        self.others.value_chosen.connect(self._replace)
        self.others.correlation_chosen.connect(self._correlate)
        self.others.omission_chosen.connect(self._omit)
        self.another = Button("Change  ")
        self.another.setMenu(self.others)
        self.reasons = RationaleEditor(workspace)
        self.reasons.setFixedHeight(self.reasons.minimumSizeHint().height())
        self.reasons.hide()
        notes = icon_button("notes", "Rationale and sources", lambda: self.reasons.setVisible(self.reasons.isHidden()))
        notes.setCheckable(True)
        self.adopt_button = button("Adopt", self._adopt, tip="Make this the main model, and keep the old one")
        self._area = QScrollArea(widgetResizable=True)
        delete = icon_button("delete", "Delete this variant", self._delete)
        top = hbox((self.name, 1), self.another, self.adopt_button, notes, delete)
        vbox(top, self._area, self.reasons, parent=self, margins=0)

    @property
    def _place(self) -> Place:
        return "variants", self._index or 0

    @property
    def _variant(self) -> Variant:
        return self._workspace.document.variants[self._index or 0]

    def bind(self, index: int | None) -> None:
        document = self._workspace.document
        variant = Variant("") if index is None else document.variants[index]
        self._index = index
        self.name.bind(None if index is None else ("variants", index))
        self.adopt_button.setEnabled(bool(variant.formulas or variant.correlations or variant.without))
        omitted = [variants.omitted_title(document, key) for key in variant.without]
        pairs = [each.ends for each in variant.correlations]
        shown = index, tuple(variant.formulas), pairs, omitted, document.variables, document.correlations
        if (shown, id(document.tables)) != self._shown:
            self._shown = shown, id(document.tables)
            self.reasons.bind(None if index is None else ("variants", index))
            self._lay_out(variant, omitted)
        for box, pair in zip(self.ranks, variant.correlations, strict=True):
            with QSignalBlocker(box):
                box.setValue(pair.rank)

    def _lay_out(self, variant: Variant, omitted: list[str]) -> None:
        for line in self.lines.values():
            line.bind(None)
        document, place = self._workspace.document, self._place
        rows: list[tuple[str, str, QWidget, Place]] = []
        self.lines = {key: FormulaLine(self._workspace) for key in variant.formulas}
        for key, line in self.lines.items():
            line.bind((*place, "formulas", key))
            rows.append((self._workspace.titles(key), _in_main_model(document, key), line, (*place, "formulas", key)))
        stated = {variants.pair_key(each.ends): rank_text(each.rank) for each in document.correlations}
        self.ranks = [QDoubleSpinBox(minimum=-1, maximum=1, singleStep=0.05) for _ in variant.correlations]
        for at, (pair, box) in enumerate(zip(variant.correlations, self.ranks, strict=True)):
            box.setKeyboardTracking(False)
            box.setPrefix("Correlation  ")
            box.valueChanged.connect(partial(self._set_rank, (*place, "correlations", at, "rank")))
            main = stated.get(variants.pair_key(pair.ends), "not stated")
            rows.append((pair_title(pair.ends, self._workspace.titles), main, box, (*place, "correlations", at)))
        for at, title in enumerate(omitted):
            rows.append((title, "taken into account", PlainLabel("Left out", "muted"), (*place, "without", at)))

        sheet = QWidget()
        grid = Grid(sheet, row_spacing=4, stretch=(0, 1))
        metrics = self.fontMetrics()
        for title, main, field, at_place in rows:
            field.setAccessibleName(f"{title} in this variant")
            brief = metrics.elidedText(" ".join(title.split()), Qt.TextElideMode.ElideMiddle, 15 * metrics.height())
            label = PlainLabel(brief)
            label.setToolTip(tooltip(f"{title}\nIn the main model: {main}"))
            drop = icon_button("close", f"Leave {title} as in the main model", partial(self._drop, title, at_place))
            grid.add_row(label, field, drop)
        if not rows:
            grid.addWidget(PlainLabel("Choose “Change” and say what this variant does differently.", "muted"))
        # The button that was pressed to get here may be on the old sheet.
        if old := self._area.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self._area.setWidget(sheet)
        self._area.setFixedHeight(sheet.sizeHint().height() * _LINES_SHOWN // max(len(rows), _LINES_SHOWN) + 2)

    def _focus(self, field: FormulaLine | QDoubleSpinBox) -> None:
        self._area.ensureWidgetVisible(field)
        field.setFocus()
        field.selectAll()

    @Slot(object)
    def _replace(self, at: variants.Location) -> None:
        document = self._workspace.document
        key = variants.key_of(document, at)
        key = next((each for each in self.lines if normalise_name(each) == normalise_name(key)), key)
        if key not in self.lines:
            changed = edits.put(document, (*self._place, "formulas", key), variants.text_at(document, at))
            self._workspace.edit(f"Change {key} in a variant", changed)
        self._focus(self.lines[key])

    @Slot(object)
    def _correlate(self, pair: Correlation) -> None:
        document, key = self._workspace.document, variants.pair_key(pair.ends)
        keys = [variants.pair_key(each.ends) for each in self._variant.correlations]
        if key not in keys:
            rank = next((each.rank for each in document.correlations if variants.pair_key(each.ends) == key), 0.0)
            changed = edits.insert(document, (*self._place, "correlations"), replace(pair, rank=rank))
            self._workspace.edit("Change a correlation in a variant", changed)
        self._focus(self.ranks[[*keys, key].index(key)])

    def _set_rank(self, place: Place, rank: float) -> None:
        self._workspace.put("Change a correlation in a variant", place, round(rank, 2), merge=place)

    @Slot(str)
    def _omit(self, key: str) -> None:
        changed = edits.insert(self._workspace.document, (*self._place, "without"), key)
        self._workspace.edit("Leave something out of a variant", changed)

    def _drop(self, title: str, place: Place) -> None:
        self._workspace.edit(f"Take {title} out of a variant", edits.remove(self._workspace.document, place))

    def _delete(self) -> None:
        self._workspace.edit("Delete a variant", edits.remove(self._workspace.document, self._place))

    def _adopt(self) -> None:
        name = self._variant.name
        try:
            document, kept = adopt(self._workspace.document, self._index or 0)
        except UserError as error:
            self._workspace.announce(error.message)
            return
        self._workspace.edit(f"Adopt {name}", document)
        self._workspace.announce(kept)


def _in_main_model(document: Document, key: str) -> str:
    try:
        return variants.text_at(document, variants.locate(document, key))
    except UserError:
        return "there is no such thing"
