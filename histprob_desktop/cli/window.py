"""`histprob [FILE]`."""

import argparse

from histprob_desktop.control import Control
from histprob_desktop.ui.app import main


def run(options: argparse.Namespace, control: Control) -> int:
    return main(options.file)
