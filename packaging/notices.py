"""The licences of everything in the standalone app, as one text."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from contents import libraries

TEXTS = Path(__file__).with_name("licences")
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)


def notices(binaries: Iterable[str]) -> str:
    """`binaries` are the places from which the app's files were taken."""
    sections = [
        ("HistProb", _read(TEXTS.parents[1] / "LICENSE")),
        (f"Python {platform.python_version()}", _python()),
        *((f"In Python: {text.stem}", _read(text)) for text in _texts("python")),
        *((f"{library.name} {library.version}", _library(library)) for library in libraries()),
        *((f"In Qt: {text.stem}", _read(text)) for text in _texts("qt")),
        ("PyInstaller's launcher", _library(distribution("pyinstaller"))),
        *_system_libraries(binaries),
        *((text.stem, _read(text)) for text in _texts("terms")),
    ]
    rule = "=" * 78
    return "\n\n".join(
        [_read(TEXTS / "preface.txt"), *(f"{rule}\n{name}\n{rule}\n\n{text}" for name, text in sections)]
    )


def _texts(folder: str) -> list[Path]:
    return sorted((TEXTS / folder).glob("*.txt"), key=lambda path: path.name.lower())


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _python() -> str:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return _read(next(path for folder in folders for path in folder.glob("LICENSE*.txt")))


def _library(library: Distribution) -> str:
    if library.name.lower().startswith(("pyside6", "shiboken6")):
        return "Copyright The Qt Company Ltd. and other contributors. Used under the LGPL-3.0, printed at the end."
    files = [file for file in library.files or () if _LICENCE_FILE.match(file.name)]
    if not files:
        raise SystemExit(f"{library.name} has no licence file, so it cannot be shipped.")
    return "\n\n".join([*(f"--- {file} ---\n{_read(Path(file.locate()))}" for file in files), *_compiled_in(library)])


def _compiled_in(library: Distribution) -> Iterator[str]:
    """The Rust crates in a wheel, which only its bill of materials names."""
    for file in library.files or ():
        if file.name.endswith(".cyclonedx.json"):
            yield "--- Compiled into it ---\n" + "\n".join(
                f"{crate['name']} {crate['version']}, by {crate.get('author', 'its authors')}: "
                + ", ".join(licence["expression"] for licence in crate["licenses"])
                for crate in json.loads(_read(Path(file.locate())))["components"]
                if crate["scope"] == "required"
            )


def _system_libraries(binaries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Those that a Linux package takes from the machine that builds it."""
    if sys.platform != "linux":
        return
    if not shutil.which("dpkg-query"):
        raise SystemExit("Build on Debian or Ubuntu: the licences of the system's libraries come from its packages.")
    # By name, since dpkg may know a file under /lib that the loader found under /usr/lib.
    names = [
        f"*/{Path(path).resolve().name}"
        for path in binaries
        if path.startswith(("/lib", "/usr/lib", "/usr/share/fonts"))
    ]
    owners = subprocess.run(["dpkg-query", "--search", *names], stdout=subprocess.PIPE, text=True).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines() if not line.startswith("diversion")}):
        notice = Path("/usr/share/doc", package, "copyright")
        yield package, _read(notice) if notice.exists() else "See this package's copyright file in Debian."
