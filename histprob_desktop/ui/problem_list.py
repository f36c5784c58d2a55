from PySide6.QtWidgets import QWidget


class ProblemList(QWidget):
    def __init__(self, workspace):
        super().__init__()

    def go_to_next(self):
        pass
