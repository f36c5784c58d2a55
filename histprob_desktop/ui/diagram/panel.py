"""PLACEHOLDER."""

from PySide6.QtWidgets import QWidget


class DiagramPanel(QWidget):
    def __init__(self, workspace: object) -> None:
        super().__init__()
