"""PLACEHOLDER."""


def show_overconfidence(*arguments: object) -> None:
    pass
