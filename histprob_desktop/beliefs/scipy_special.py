"""Loads `scipy.special` when a function is first used, so that listing the families does not load SciPy."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Tools probe every module for names such as `__path__`, and must not set off the import.
    if name.startswith("_"):
        raise AttributeError(name)
    import scipy.special

    function = globals()[name] = getattr(scipy.special, name)
    return function
