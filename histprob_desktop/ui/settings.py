from PySide6.QtWidgets import QWidget


class SettingsBar(QWidget):
    def __init__(self, workspace):
        super().__init__()
