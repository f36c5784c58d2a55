"""Tests need no display, and leave the user's own settings alone."""

import gc
import itertools
import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # Off screen, Qt does not ask Windows for its fonts.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
_tests = itertools.count(1)


@pytest.fixture(autouse=True)
def _collected_on_the_main_thread():
    """As in the app. Otherwise the engine's threads, in any later test, could destroy what is left of a window."""
    gc.disable()
    yield
    gc.collect(1 if next(_tests) % 100 else 2)


@pytest.fixture(autouse=True)
def _private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
