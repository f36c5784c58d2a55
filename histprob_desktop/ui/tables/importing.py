"""PLACEHOLDER."""


def import_table(*arguments: object) -> None:
    pass
