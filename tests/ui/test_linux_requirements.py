import sys

import pytest

from histprob_desktop.cli import main
from histprob_desktop.ui import linux_requirements

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux leaves Qt's libraries to the user.")


@pytest.fixture
def desktop(monkeypatch):
    """Pretends to be an X11 system with one package manager, which lacks some libraries."""

    def pretend(manager, *lacking):
        for name in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(linux_requirements, "_loads", lambda library: library not in lacking)
        monkeypatch.setattr(linux_requirements.shutil, "which", lambda program: program == manager)

    return pretend


@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "sudo apt-get install -y libegl1 libxcb-cursor0\n"),
        ("dnf", "sudo dnf install -y 'libEGL.so.1()(64bit)' 'libxcb-cursor.so.0()(64bit)'\n"),
        ("pacman", "provide libEGL.so.1, libxcb-cursor.so.0."),
    ],
)
def test_missing_libraries_are_named(desktop, capsys, manager, advice):
    desktop(manager, "libxcb-cursor.so.0", "libEGL.so.1")
    assert main([]) == 1
    assert advice in capsys.readouterr().err


def test_no_display_is_explained(desktop, capsys):
    desktop("apt-get")
    assert main([]) == 1
    assert "there is no display" in capsys.readouterr().err


def test_wayland_needs_nothing_of_x11(desktop, monkeypatch):
    desktop("apt-get", "libxcb-cursor.so.0")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert linux_requirements.missing_libraries(x11=linux_requirements.uses_x11()) == []
