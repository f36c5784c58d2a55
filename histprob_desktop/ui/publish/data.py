"""PLACEHOLDER."""


def export_data(*arguments: object) -> None:
    pass
