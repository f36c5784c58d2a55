"""Builds the standalone app for this system into dist/, and checks it. Run by `python packaging/start.py build`."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from histprob_desktop import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK, DIST = ROOT / "build", ROOT / "dist"
APP = DIST / "HistProb"
ICON = ROOT / "resources" / "icons" / "histprob.svg"
MOST_MB = {"unpacked": 320, "to download": 90}


def main() -> None:
    package = {"linux": linux_archive, "win32": windows_installer, "darwin": disk_image}[sys.platform]
    if sys.platform == "win32":
        makensis()  # Better to hear that it is missing now than in five minutes.
    draw_icons()
    freeze()
    check()
    made = package()
    sizes = sum(file.lstat().st_size for file in APP.rglob("*")) / 1e6, made.stat().st_size / 1e6
    print(f"Built {made}: {sizes[0]:.0f} MB unpacked, {sizes[1]:.0f} MB to download.")
    for (kind, most), size in zip(MOST_MB.items(), sizes, strict=True):
        if sys.platform != "darwin" and size > most:
            sys.exit(f"That is more than {most} MB {kind}. See what has crept in, and add it to packaging/contents.py.")


def run(*command: str | Path, **variables: str) -> None:
    if status := subprocess.call(command, cwd=ROOT, env=os.environ | variables):
        sys.exit(status)


def draw_icons() -> None:
    WORK.mkdir(exist_ok=True)
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(WORK / "histprob.png"))
    with Image.open(WORK / "histprob.png") as picture:
        for kind in ("ico", "icns"):
            picture.save(WORK / f"histprob.{kind}")


def freeze() -> None:
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", HERE / "histprob.spec")
    if sys.platform == "linux":
        # These come with debugging tables. PyInstaller's own option would strip NumPy's libraries too, and break them.
        heavy = ("libpython*", "python3.*/lib-dynload/*.so")
        run("strip", "--strip-debug", *(file for pattern in heavy for file in (APP / "_internal").glob(pattern)))


def check() -> None:
    folder = DIST / "HistProb.app" / "Contents" / "MacOS" if sys.platform == "darwin" else APP
    options = "-q", "--numprocesses=auto"
    run(sys.executable, "-m", "pytest", *options, "tests/packaging/check_app.py", HISTPROB_APP=str(folder / "histprob"))


def linux_archive() -> Path:
    for file in (*(HERE / "linux").glob("histprob.*"), HERE / "linux" / "install.sh", ICON, WORK / "licences.txt"):
        shutil.copy(file, APP)
    archive = DIST / f"HistProb-{__version__}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(APP, APP.name, filter=unowned)
    return archive


def unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def makensis() -> str:
    usual = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual) or sys.exit("Install NSIS 3 first.")


def windows_installer() -> Path:
    installer = DIST / f"HistProb-{__version__}-windows-setup.exe"
    values = {"VERSION": __version__, "APP": APP, "ICON": WORK / "histprob.ico", "INSTALLER": installer}
    run(makensis(), "-V2", *(f"-D{name}={value}" for name, value in values.items()), HERE / "windows" / "histprob.nsi")
    return installer


def disk_image() -> Path:
    image, shown = DIST / f"HistProb-{__version__}-macos-{platform.machine()}.dmg", WORK / "image"
    shutil.rmtree(shown, ignore_errors=True)
    # The bundle's signature covers its links.
    shutil.copytree(DIST / "HistProb.app", shown / "HistProb.app", symlinks=True)
    (shown / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "HistProb", "-format", "ULMO", "-srcfolder", shown, image)
    return image


if __name__ == "__main__":
    main()
