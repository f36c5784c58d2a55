"""Time and peak memory of large exports and reports, each as a command in a process of its own.

Run with `python tests/benchmarks/publishing.py`, on Linux.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

_COMMAND = "import sys; from histprob_desktop.cli import main; sys.exit(main())"


def project(path, beliefs, draws):
    variables = [{"name": f"x{number}", "formula": f"pert(1, 2, {4 + number})"} for number in range(beliefs)]
    variables.append({"name": "total", "formula": " + ".join(each["name"] for each in variables), "output": True})
    path.write_text(
        json.dumps({"format": "histprob", "version": 1, "settings": {"draws": draws}, "variables": variables})
    )
    return path


def measure(label, command, file, out):
    start = perf_counter()
    child = subprocess.Popen([sys.executable, "-c", _COMMAND, command, file, "-o", out], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    print(
        f"{label:34} {out.suffix:6} {perf_counter() - start:5.1f} s, {usage.ru_utime + usage.ru_stime:5.1f} s of CPU, "
        f"peak {usage.ru_maxrss / 1024:4.0f} MB, file {out.stat().st_size / 1e6:6.1f} MB"
    )
    out.unlink()


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for draws in (100_000, 1_000_000):
            file = project(folder / "model.histprob", 19, draws)
            for suffix in ("csv", "xlsx"):
                measure(f"{draws:,} draws of 20 variables", "export", file, folder / f"out.{suffix}")
        for beliefs in (3, 200):
            file = project(folder / "model.histprob", beliefs, 50_000)
            for suffix in ("html", "docx", "pdf"):
                measure(f"Report of {beliefs} beliefs", "report", file, folder / f"out.{suffix}")


if __name__ == "__main__":
    main()
