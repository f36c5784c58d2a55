"""Sets HistProb up in .venv, from the pins, and then:

    python packaging/start.py [FILE]       opens the window; a `histprob` command works here too
    python packaging/start.py test [ARGS]  runs the tests on all cores; ARGS go to pytest
    python packaging/start.py lint         checks style, types and layers
    python packaging/start.py build        builds the standalone app for this system into dist/, and checks it

Needs only Python. Once set up, it needs no network.
"""

import ctypes.util
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"

# For each task, the extras of pyproject.toml that it needs and the commands that it runs. The last gets the arguments.
TASKS = {
    "test": ("test", [[PYTHON, "-m", "pytest", "--numprocesses=auto"]]),
    "lint": (
        "check",
        [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [PROGRAMS / "lint-imports"],
        ],
    ),
    "build": ("build,test", [[PYTHON, ROOT / "packaging" / "build.py"]]),
}


def main(arguments):
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit(f"HistProb needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")
    task = arguments[0] if arguments and arguments[0] in TASKS else None
    if sys.platform == "linux":
        provide_libraries(task)
    if task is None:
        install("")
        return subprocess.call([PROGRAMS / "histprob", *arguments])
    extras, commands = TASKS[task]
    install(extras)
    for command in [*commands[:-1], commands[-1] + arguments[1:]]:
        if status := subprocess.call(command, cwd=ROOT):
            return status
    return 0


def provide_libraries(task):
    sys.path.insert(0, str(ROOT))
    from histprob_desktop.ui import linux_requirements

    # The tests draw off screen, but a package takes its copies of the X11 libraries from this machine.
    x11 = task == "build" if task else linux_requirements.uses_x11()
    missing = linux_requirements.missing_libraries(x11=x11)
    if missing and not install_as_root(linux_requirements.install_command(missing)):
        sys.exit(linux_requirements.install_advice(missing))
    if task == "build":
        provide_build_tools()


def provide_build_tools():
    """PyInstaller reads libraries with objdump, and needs Python as a library, which Debian packages apart."""
    library = f"python3.{sys.version_info.minor}"
    packages = [] if shutil.which("objdump") else ["binutils"]
    if sys.base_prefix == "/usr" and not ctypes.util.find_library(library):
        packages.append(f"lib{library}")
    if packages:
        provide_packages(packages, "The build needs more tools.")


def provide_packages(packages, reason):
    command = ["apt-get", "install", "-y", *packages]
    if not (shutil.which("apt-get") and install_as_root(command)):
        sys.exit(f"{reason} On Debian or Ubuntu: sudo {shlex.join(command)}")


def install_as_root(command):
    """Runs a package manager, if we are root or sudo lets us be. Says whether that worked."""
    sudo = [] if os.geteuid() == 0 else ["sudo"] if os.isatty(0) else ["sudo", "--non-interactive"]
    if not command or (sudo and not shutil.which("sudo")):
        return False
    print("Installing what this system lacks:", shlex.join(sudo + command), flush=True)
    if command[0] == "apt-get":
        # One unreachable source fails the update, and is no reason to give up.
        subprocess.call([*sudo, "apt-get", "update", "-qq"])
        command = ["env", "DEBIAN_FRONTEND=noninteractive", *command, "-qq", "--no-install-recommends"]
    return subprocess.call(sudo + command) == 0


def install(extras):
    """Makes .venv and installs the project with `extras`, unless that was done from the same pins in the same place."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    stamp, digest = ENVIRONMENT / f"installed-{extras or 'app'}", hashlib.sha256(recipe).hexdigest()
    # An upgrade of the system's Python leaves the link to it dangling.
    usable = shutil.which("python", path=PROGRAMS) and shutil.which("pip", path=PROGRAMS)
    if usable and stamp.exists() and stamp.read_text() == digest:
        return
    if not usable:
        make_environment()
    print("Installing HistProb and its libraries into .venv. The first time, this takes a minute or two.", flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", PINS]
    if subprocess.call([*pip, "--editable", f".[{extras}]" if extras else "."], cwd=ROOT):
        sys.exit("The libraries could not be installed: see above. This step needs the internet.")
    stamp.write_text(digest)


def make_environment():
    # Debian and Ubuntu leave this part of Python out.
    if not importlib.util.find_spec("ensurepip"):
        provide_packages([f"python3.{sys.version_info.minor}-venv"], "This Python cannot make environments.")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", ENVIRONMENT]):
        sys.exit(f"{ENVIRONMENT} could not be made: see above.")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
