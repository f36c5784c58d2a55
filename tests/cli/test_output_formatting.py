import os
import subprocess
import sys
from pathlib import Path

import pytest

from histprob_desktop.document.examples import examples

MAIN = "from histprob_desktop.cli import main; raise SystemExit(main())"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["run", str(examples()[0].path)], ["run", "missing", "--json"]])
def test_a_full_disk_under_redirected_output_is_named(arguments):
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([sys.executable, "-c", MAIN, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert ended.stderr.endswith("could not be written in full: the disk is full. Send it to another place.\n")


def test_a_reader_that_stops_early_gets_no_message():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([sys.executable, "-c", MAIN, "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, b"")
