"""PLACEHOLDER."""

from PySide6.QtWidgets import QWidget


class ScatterPanel(QWidget):
    def __init__(self, workspace: object) -> None:
        super().__init__()
