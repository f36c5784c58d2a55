"""The pins and the package's exclusions stay in step with the source."""

import ast
import re
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from histprob_desktop import __version__

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
CONTENTS = runpy.run_path(str(ROOT / "packaging" / "contents.py"))


def pins():
    lines = (ROOT / "packaging" / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(name): version for name, version in pairs}


def source_imports():
    for path in (ROOT / "histprob_desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_requirement_has_a_pin_that_meets_it():
    extras = [line for extra in ("test", "check", "build") for line in PROJECT["optional-dependencies"][extra]]
    pinned = pins()
    for requirement in map(Requirement, PROJECT["dependencies"] + extras):
        assert pinned[canonicalize_name(requirement.name)] in requirement.specifier
    assert {canonicalize_name(library.name) for library in CONTENTS["libraries"]()} <= pinned.keys()


def test_the_source_imports_only_what_the_package_carries():
    imports = set(source_imports())
    left_out = tuple(f"{module}." for module in CONTENTS["UNUSED_MODULES"])
    assert [name for name in imports if f"{name}.".startswith(left_out)] == []
    shipped = {library.name for library in CONTENTS["libraries"]()}
    owners = packages_distributions()
    libraries = {name.partition(".")[0] for name in imports} - sys.stdlib_module_names - {"histprob_desktop"}
    assert [name for name in libraries if shipped.isdisjoint(owners[name])] == []


def test_files_are_left_out_with_either_slash():
    assert not CONTENTS["is_used"]("PySide6/Qt/translations/qtbase_de.qm")
    assert not CONTENTS["is_used"]("PySide6\\translations\\qtbase_de.qm")
    assert CONTENTS["is_used"]("fonts/DejaVuSans.ttf")


def test_the_c_runtime_of_windows_stays_out_and_that_of_the_compiler_goes_in():
    names = "ucrtbase.dll", "api-ms-win-crt-math-l1-1-0.dll", "VCRUNTIME140.dll", "PySide6\\MSVCP140.dll"
    assert [CONTENTS["is_used"](name) for name in names] == [False, False, True, True]


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_each_licence_that_qt_names_is_there_in_full():
    folder = ROOT / "packaging" / "licences"
    listed = (folder / "qt" / "attributions.txt").read_text(encoding="utf-8")
    printed = {path.stem for path in (folder / "terms").iterdir()} | set(re.findall(r"--- (\S+) ---", listed))
    expressions = re.findall(r"Licence: (.*)", listed)
    assert len(expressions) > 30
    for expression in expressions:
        assert any(set(choice.split(" AND ")) <= printed for choice in expression.split(" OR ")), expression
