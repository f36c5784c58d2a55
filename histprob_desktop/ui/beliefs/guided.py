"""PLACEHOLDER."""


def guide_belief(*arguments: object) -> None:
    pass
