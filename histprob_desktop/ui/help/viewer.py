"""PLACEHOLDER."""


def show_help(*arguments: object) -> None:
    pass
