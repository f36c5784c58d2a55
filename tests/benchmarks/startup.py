"""How soon the window paints, beside a bare PySide6 and pyqtgraph window. The target is at most 1.3 times as long.

    python tests/benchmarks/startup.py [PROGRAM]

PROGRAM is the built app by default. Needs Linux and Xvfb, whose screen is watched from outside, so that both
programs are timed alike: from starting the process to the first pixels. It then starts the source with and without a
project, and gives the longest pause in the three seconds after the first paint. The target for that is 50 ms.
"""

import mmap
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

WIDTH, HEIGHT, ROUNDS, TARGET = 1366, 768, 11, 1.3
ROOT = Path(__file__).parents[2]
BARE = """
from PySide6.QtWidgets import QApplication
import pyqtgraph
app = QApplication([])
plot = pyqtgraph.PlotWidget(background="w")
plot.plot([1, 3, 2])
plot.resize(1366, 738)
plot.show()
app.exec()
"""
PAUSES = """
import os, sys, time
from pathlib import Path
from PySide6.QtCore import Qt, QTimer
from histprob_desktop.ui import app

class Watched(app.MainWindow):
    ticks = []

    def paintEvent(self, event):
        super().paintEvent(event)
        if not self.ticks:
            self.tick()
            QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=self.tick).start()

    def tick(self):
        self.ticks.append(time.perf_counter())
        if self.ticks[-1] > self.ticks[0] + 3:
            print(max(later - earlier for earlier, later in zip(self.ticks, self.ticks[1:])), flush=True)
            os._exit(0)

app.MainWindow = Watched
app.main(Path(sys.argv[1]) if sys.argv[1:] else None)
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def first_paint(command, environment, screen):
    def painted():
        # The pixels end the file, four bytes each, and the empty screen is black.
        middle = len(screen) - 4 * WIDTH * (HEIGHT // 2)
        return screen[middle : middle + 4 * WIDTH].strip(b"\0")

    while painted():
        time.sleep(0.01)
    start = time.perf_counter()
    with running(command, env=environment) as process:
        while not painted():
            assert process.poll() is None, f"{command[0]} stopped before it painted"
            time.sleep(0.002)
        return time.perf_counter() - start


def main():
    app = sys.argv[1] if len(sys.argv) > 1 else ROOT / "dist" / "HistProb" / "histprob"
    commands = {"HistProb": [app], "Bare window": [sys.executable, "-c", BARE]}
    xvfb = ["Xvfb", "-displayfd", "1", "-br", "-nocursor", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir"]
    with tempfile.TemporaryDirectory() as folder, running([*xvfb, folder], stdout=subprocess.PIPE, text=True) as server:
        environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        environment |= {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")}
        with Path(folder, "Xvfb_screen0").open("rb") as file:
            screen = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        rounds = [[first_paint(command, environment, screen) for command in commands.values()] for _ in range(ROUNDS)]
        for title, project in (("no project", []), ("a project", [ROOT / "resources/examples/citizenship.histprob"])):
            command, watched = [sys.executable, "-c", PAUSES, *project], environment | {"QT_NO_GLIB": "1"}
            pauses = [1000 * float(subprocess.check_output(command, env=watched, cwd=ROOT)) for _ in range(3)]
            print(f"Longest pause in each of three starts with {title}:", *map(round, pauses), "ms")
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name}: {median:.2f} s")
    ratio = medians[0] / medians[1]
    print(f"Ratio of the medians of {ROUNDS} starts: {ratio:.2f} (target: at most {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
