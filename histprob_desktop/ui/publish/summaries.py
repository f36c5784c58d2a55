"""PLACEHOLDER."""


def copy_results_table(*arguments: object) -> None:
    pass
