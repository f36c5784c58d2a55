"""Locates the examples, icons and manual."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel or a frozen app carries them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
DOCS = _ROOT / "docs"
