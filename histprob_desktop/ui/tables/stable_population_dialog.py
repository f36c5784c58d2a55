"""Provides the dialog that builds a stable population from a model life table."""

from PySide6.QtWidgets import QLineEdit, QWidget

from histprob_desktop.document import edits
from histprob_desktop.document.stable_population_template import CAVEAT, AddedPopulation, PopulationSpec, add_population
from histprob_desktop.document.total_stock_curve_templates import AddedVariable
from histprob_desktop.engine.life_tables import HIGHEST_E0, LOWEST_E0, OLDEST, REGIONS
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.problems import UserError
from histprob_desktop.ui.tables.base_variable_form_dialog import IncompleteInput, TemplateDialog
from histprob_desktop.ui.tables.three_point_fields import HEADINGS, ThreePointFields
from histprob_desktop.ui.theme import MARGIN, SPACING
from histprob_desktop.ui.widgets.captioned_row import captioned_row
from histprob_desktop.ui.widgets.combo_boxes import ValueComboBox
from histprob_desktop.ui.widgets.labels import PlainLabel, accessible
from histprob_desktop.ui.widgets.layouts import Grid, Stretch, vbox
from histprob_desktop.ui.workspace import Workspace

_ABOUT = "The ages of a population whose deaths and growth have long been steady, by Coale and Demeny's life tables."
_SEXES = {"both": "Both sexes", "female": "Females", "male": "Males"}


class PopulationDialog(TemplateDialog):
    """Asks for life expectancy, growth and a range of ages, and previews the age pyramid."""

    help_page = "life-tables"

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, "Work out an age structure", (1060, 560))
        self.name = accessible(QLineEdit(edits.fresh_name(workspace.document, "ages")), "Name")
        self.region = ValueComboBox("Pattern of mortality", [(each, f"Model {each.title()}") for each in REGIONS])
        self.e0 = ThreePointFields("Life expectancy", ("20", "25", "32"))
        self.growth = ThreePointFields("Growth", ("-0.1", "0.1", "0.3"), percent=True)
        self.sex = ValueComboBox("Count", _SEXES.items())
        self.youngest = accessible(QLineEdit("15"), "From age")
        self.oldest = accessible(QLineEdit("49", placeholderText="no limit"), "To age (included)")
        self._lay_out()
        for field in (self.name, *self.e0.fields, *self.growth.fields, self.youngest, self.oldest):
            field.textChanged.connect(self.refresh)
        for choice in (self.region, self.sex):
            choice.chosen.connect(self.refresh)
        self.e0.fields[0].setFocus()
        self.refresh()

    def _lay_out(self) -> None:
        left, estimates = QWidget(), Grid()
        estimates.add_row(PlainLabel(), *(PlainLabel(heading, "muted") for heading in HEADINGS))
        estimates.add_row(PlainLabel("Life expectancy\nat birth, years"), *self.e0.fields)
        estimates.add_row(PlainLabel("Growth, % a year\n(optional)"), *self.growth.fields)
        vbox(
            PlainLabel(_ABOUT, wrap=True),
            captioned_row((self.name, 1), (self.region, 1)),
            estimates,
            PlainLabel("Which share of the whole population do you want?", wrap=True),
            captioned_row((self.sex, 1), (self.youngest, 1), (self.oldest, 1)),
            PlainLabel(CAVEAT, "muted", wrap=True),
            Stretch(),
            parent=left,
            margins=(0, 0, SPACING, 0),
            spacing=MARGIN,
        )
        self.lay_out(left, 52)

    def build(self) -> AddedVariable:
        added = self._population()
        return AddedVariable(added.document, added.share)

    def show_preview(self) -> None:
        added = self._population()
        self.trial.try_out(AddedVariable(added.document, added.pyramid), described=added.share)

    def _population(self) -> AddedPopulation:
        if not (e0 := self.e0.formula()):
            raise IncompleteInput(
                "Give the life expectancy at birth. If you are sure of it, fill in only “Most likely”."
            )
        numbers = (read_number(field.text()) for field in self.e0.fields)
        if any(number is not None and not LOWEST_E0 <= number <= HIGHEST_E0 for number in numbers):
            raise IncompleteInput(f"The life tables need a life expectancy from {LOWEST_E0} to {HIGHEST_E0} years.")
        youngest, oldest = _age(self.youngest) or 0, _age(self.oldest)
        if oldest is not None and oldest < youngest:
            raise IncompleteInput(f"“To age” must be {youngest} or more. Leave it empty for no limit.")
        choices = self.region.value, self.sex.value, youngest, oldest
        spec = PopulationSpec(self.name.text(), e0, self.growth.formula(), *choices)
        return add_population(self._workspace.document, spec)


def _age(field: QLineEdit) -> int | None:
    if not field.text().strip():
        return None
    if (age := read_number(field.text())) is None or age % 1 or not 0 <= age < OLDEST:
        raise UserError(f"“{field.accessibleName()}” needs a whole number of years, from 0 to {OLDEST - 1}.")
    return int(age)
