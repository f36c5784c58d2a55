"""Provides the row of fields for the least, most likely and greatest value of a belief."""

from PySide6.QtWidgets import QLineEdit

from histprob_desktop.io.importing.belief_columns import belief_from
from histprob_desktop.language.number_literals import read_number
from histprob_desktop.language.range_parser import read_range
from histprob_desktop.problems import UserError
from histprob_desktop.ui.tables.base_variable_form_dialog import IncompleteInput
from histprob_desktop.ui.widgets.labels import accessible

HEADINGS = ("At least", "Most likely", "At most")


class ThreePointFields:
    """Holds the least, most likely and greatest value of a belief. The middle field alone gives a certain value."""

    def __init__(self, name: str, examples: tuple[str, str, str], percent: bool = False) -> None:
        self._name, self._percent = name, percent
        self.fields = [
            accessible(QLineEdit(placeholderText=example and f"e.g. {example}"), f"{name}: {heading.lower()}")
            for heading, example in zip(HEADINGS, examples, strict=True)
        ]

    def formula(self) -> str:
        low, mode, high = (field.text().strip() for field in self.fields)
        if self._percent:
            low, mode, high = (text and f"{text.rstrip('% ')}%" for text in (low, mode, high))
        # Someone who is tabbing along the row has not gone wrong yet.
        if bool(low) != bool(high) and all(read_number(text) is not None for text in (low, mode, high) if text):
            raise IncompleteInput(f"{self._name}: fill in “{HEADINGS[2 if low else 0]}” too.")
        try:
            _refuse_shared_suffix(low, high)
            return belief_from(low, mode, high)
        except UserError as error:
            raise UserError(f"{self._name}: {error.message}") from None


def _refuse_shared_suffix(low: str, high: str) -> None:
    """Refuses limits such as 40 and 60M, which most likely mean 40 to 60 million."""
    ends = read_range(f"{low} to {high}")
    if ends and read_number(low) not in (None, read_number(ends[0])):
        raise UserError(f"Do you mean {ends[0]}, not {low}? Write each number in full.")
