import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QMainWindow

from histprob_desktop.ui.files import app_data_folder, autosave
from histprob_desktop.ui.files.file_menu_controller import FileController
from histprob_desktop.ui.workspace import Workspace


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """The app's own folder."""
    monkeypatch.setattr(app_data_folder, "data_folder", lambda: tmp_path / "data")
    monkeypatch.setattr(autosave, "DELAY_MS", 10)
    return tmp_path / "data"


class Host(QMainWindow):
    """A window with just the File menu."""

    def __init__(self):
        super().__init__()
        self.workspace = Workspace(self)
        self.files = FileController(self.workspace, self)
        self.menu = self.menuBar().addMenu("File")
        self.files.add_actions(self.menu)

    def choose(self, *texts):
        menu = self.menu
        for text in texts:
            menu.aboutToShow.emit()
            action = next(item for item in menu.actions() if item.iconText().startswith(text))
            menu = action.menu() or action.trigger()


@pytest.fixture
def launch(qtbot):
    hosts = []

    def make():
        hosts.append(Host())
        hosts[-1].show()
        return hosts[-1]

    yield make
    for host in hosts:
        host.workspace.undo_stack.setClean()
        assert host.files.may_close()
        host.workspace.close()
        host.close()
        host.deleteLater()


@pytest.fixture
def host(launch):
    return launch()


class User:
    """Presses the buttons named in `will` as their dialogs come up, and notes in `read` what those said."""

    def __init__(self, qtbot):
        self.will, self.read, self.paths = [], [], []
        self._qtbot = qtbot

    def look(self):
        dialog = QApplication.activeModalWidget()
        if dialog and self.will:
            for button in dialog.findChildren(QAbstractButton):
                if button.text().replace("&", "") == self.will[0] and button.isEnabled():
                    del self.will[0]
                    self.read.append("\n".join(label.text() for label in dialog.findChildren(QLabel)))
                    # Later, since the press may bring up another dialog, which this timer must be free to see.
                    QTimer.singleShot(0, button, lambda b=button: self._qtbot.mouseClick(b, Qt.MouseButton.LeftButton))
                    return


@pytest.fixture
def user(qtbot, monkeypatch):
    """The system's file dialogs are answered from `user.paths`."""
    made = User(qtbot)
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *arguments: (str(made.paths.pop(0)), ""))
    timer = QTimer(interval=10)
    timer.timeout.connect(made.look)
    timer.start()
    yield made
    timer.stop()
    assert made.will == made.paths == []
