"""What Qt needs from a Linux system, checked before it loads: Qt itself would abort with a misleading message.

`packaging/start.py` uses this before anything is installed, so it needs only the standard library.
"""

import ctypes
import os
import shlex
import shutil
import sys
from collections.abc import Sequence

from histprob_desktop.problems import UserError

# Each library that Qt's wheel links to and does not carry, with its Debian package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
_ON_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
PACKAGES = _ALWAYS | _ON_X11


def check_system() -> None:
    """Raises a `UserError` that says what to do if no window can open here."""
    if sys.platform != "linux":
        return
    x11 = uses_x11()
    check_libraries(x11=x11)
    display = os.environ.get("DISPLAY")
    if x11 and not (display and _display_answers()):
        cause = f"the display “{display}” does not answer" if display else "there is no display"
        raise UserError(
            f"HistProb cannot open its window: {cause}. Start it from a desktop, or use its commands, which need "
            "no display: see histprob --help."
        )


def check_libraries(*, x11: bool = False) -> None:
    """Raises a `UserError` that says what to install if Qt cannot load. Figures and reports need it too."""
    if sys.platform == "linux" and (missing := missing_libraries(x11=x11)):
        raise UserError(install_advice(missing))


def uses_x11() -> bool:
    return (os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")) == "xcb"


def missing_libraries(*, x11: bool) -> list[str]:
    return [name for name in (PACKAGES if x11 else _ALWAYS) if not _loads(name)]


def install_command(libraries: Sequence[str]) -> list[str]:
    """Returns the command with which root installs `libraries`, or nothing for an unknown package manager."""
    if shutil.which("apt-get"):
        return ["apt-get", "install", "-y", *sorted({PACKAGES[name] for name in libraries})]
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            # RPM finds a package by the library that it provides.
            return [manager, "install", "-y", *(f"{name}()(64bit)" for name in libraries)]
    return []


def install_advice(libraries: Sequence[str]) -> str:
    lack = "HistProb needs libraries that this system lacks."
    if command := install_command(libraries):
        return f"{lack} To install them:\n\n    sudo {shlex.join(command)}\n"
    return f"{lack} Install the packages that provide {', '.join(libraries)}."


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server whose only client leaves resets itself, and would turn Qt away meanwhile.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
