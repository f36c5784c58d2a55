"""PLACEHOLDER."""


class FileController:
    def __init__(self, *arguments: object) -> None:
        self.add_actions = self.open_path = self.start = self.may_close = lambda *arguments: True
