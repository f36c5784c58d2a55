"""`histprob report FILE -o OUT` writes the methods appendix."""

import argparse
import sys

from msgspec.structs import replace

from histprob_desktop.document.model import ReportSettings
from histprob_desktop.document.project_files import load
from histprob_desktop.engine.simulator import Simulator
from histprob_desktop.task_context import TaskContext
from histprob_desktop.ui.linux_requirements import check_libraries


def run(options: argparse.Namespace, control: TaskContext) -> int:
    check_libraries()
    from histprob_desktop.io.report.report_files import write_report

    document = load(options.file)
    without = (*document.report.without, *(key.strip().lower() for key in options.without or ()))
    document = replace(
        document,
        author=document.author if options.author is None else options.author,
        report=ReportSettings(without, document.report.greyscale or options.greyscale),
    )
    report = write_report(document, options.out, Simulator(), control)
    print(f"Wrote {options.out}")
    for gap in report.gaps:
        print(gap, file=sys.stderr)
    return int(bool(report.gaps))
