"""PLACEHOLDER."""


def install(*arguments: object) -> None:
    pass
