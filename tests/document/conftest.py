from pathlib import Path

import pytest

from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import load


@pytest.fixture(scope="session")
def format_1() -> Path:
    """Never edit this file: it stands for the files that users already have."""
    return Path(__file__).with_name("format_1.histprob")


@pytest.fixture(scope="session")
def full(format_1) -> Document:
    return load(format_1)
