import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The script is for Linux.")


def test_install_reinstall_and_remove(tmp_path):
    unpacked, home = tmp_path / "HistProb", tmp_path / "Zoë 100% $x"
    shutil.copytree(ROOT / "packaging" / "linux", unpacked)
    shutil.copy(ROOT / "resources" / "icons" / "histprob.svg", unpacked)
    (unpacked / "histprob").write_text("the app")
    unsaved = home / ".local/share/HistProb/draft"
    unsaved.parent.mkdir(parents=True)
    unsaved.touch()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    app, entry = home / ".local/opt/histprob", home / ".local/share/applications/histprob.desktop"

    for folder in (unpacked, app):
        subprocess.run(["sh", folder / "install.sh"], env=environment, check=True)
        assert (home / ".local/bin/histprob").read_text() == "the app"
    commands = [line for line in entry.read_text(encoding="utf-8").splitlines() if line.startswith("Exec=")]
    assert commands == [rf'Exec="{tmp_path}/Zoë 100%% \\$x/.local/opt/histprob/histprob" %f']

    subprocess.run(["sh", app / "install.sh", "--remove"], env=environment, check=True)
    assert not list(home.rglob("histprob*"))
    assert unsaved.exists()
