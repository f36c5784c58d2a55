"""PLACEHOLDER."""


def show_about(*arguments: object) -> None:
    pass
