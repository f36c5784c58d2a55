"""PLACEHOLDER."""


def manage_figures(*arguments: object) -> None:
    pass
