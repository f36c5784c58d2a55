"""PLACEHOLDER."""


def write_report(*arguments: object) -> None:
    pass
