"""`histprob [FILE]` opens the window."""

import argparse
import gc

from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.linux_requirements import check_system


def run(options: argparse.Namespace, control: TaskContext) -> int:
    check_system()
    # Imports leave no garbage worth the search, and the window does its own collecting from then on.
    gc.disable()
    # Not at the top: this is the first thing to fail where a library is missing.
    from histprob_desktop.ui.app import main

    gc.freeze()
    return main(options.file)
