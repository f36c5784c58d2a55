"""What goes into the standalone app, and what stays out."""

import re
from importlib.metadata import Distribution, distribution, packages_distributions

from packaging.requirements import Requirement

UNUSED_MODULES = (
    # Readline and gdbm are GPL.
    *("readline", "dbm", "curses", "sqlite3", "ssl", "_ssl", "_hashlib", "tkinter", "pydoc_data"),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "Test", "UiTools")),
    *(f"pyqtgraph.{name}" for name in ("examples", "jupyter", "opengl")),
    *(f"scipy.{name}" for name in ("cluster", "datasets", "differentiate", "fftpack", "integrate", "interpolate")),
    *(f"scipy.{name}" for name in ("io", "ndimage", "odr", "signal", "stats")),
    *(f"lxml.{name}" for name in ("isoschematron", "objectify")),
)

_UNUSED_FILES = re.compile(
    r"""
    PySide6/(Qt/)?translations/
    | PySide6/opengl32sw\.dll
    | [^/]+\.dist-info/(sboms/|RECORD|direct_url)
    | ucrtbase\.dll | api-ms-win-  # part of Windows 10, which ignores an app's own copies
    | lib(stdc\+\+|gcc_s)\.so  # every Linux has them, and a newer one's other libraries need its own
    """,
    re.VERBOSE,
)

# PyInstaller takes these for granted, but a bare system lacks them. They hold no drivers, and we load none.
LINUX_LIBRARIES = ("libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1")
# For a system with no fonts of its own. Debian installs them along with fontconfig.
LINUX_FONTS = [f"/usr/share/fonts/truetype/dejavu/DejaVuSans{face}.ttf" for face in ("", "-Bold")]


def is_used(path: str) -> bool:
    return not _UNUSED_FILES.match(path.replace("\\", "/"))


def libraries() -> list[Distribution]:
    """All that HistProb requires, directly or not."""
    found: dict[str, Distribution] = {}
    waiting = [distribution("histprob-desktop")]
    while waiting:
        for requirement in map(Requirement, waiting.pop().requires or ()):
            if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
                library = distribution(requirement.name)
                if library.name not in found:
                    found[library.name] = library
                    waiting.append(library)
    return sorted(found.values(), key=lambda library: library.name.lower())


def strangers() -> list[str]:
    """Modules of whatever else is installed. Libraries import such things if they can, which would drag them in."""
    ours = {"histprob-desktop", *(library.name for library in libraries())}
    return [module for module, owners in packages_distributions().items() if ours.isdisjoint(owners)]
