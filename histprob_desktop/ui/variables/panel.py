"""PLACEHOLDER."""

from PySide6.QtWidgets import QWidget


class VariablesPanel(QWidget):
    def __init__(self, workspace: object) -> None:
        super().__init__()
