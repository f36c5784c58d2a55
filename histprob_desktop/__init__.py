"""HistProb: beliefs, Monte Carlo simulation and Bayesian evidence for historians."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # On demand, so that the window can open before the engine has loaded.
    if name == "run_file":
        return import_module("histprob_desktop.api").run_file
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
