"""`histprob [FILE]`."""

import argparse

from histprob_desktop.control import Control
from histprob_desktop.ui.system import check_system


def run(options: argparse.Namespace, control: Control) -> int:
    check_system()
    # Importing Qt is the first thing to fail where a library is missing.
    from histprob_desktop.ui.app import main

    return main(options.file)
