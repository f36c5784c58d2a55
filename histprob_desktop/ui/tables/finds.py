"""PLACEHOLDER."""


def chart_finds(*arguments: object) -> None:
    pass
