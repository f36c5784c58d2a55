"""Runs the commands. Each loads only what it needs, and only the window, figures and reports load Qt."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from time import monotonic
from typing import TextIO

from histprob_desktop.cli.arguments import parse_arguments
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def main(arguments: Sequence[str] | None = None) -> int:
    # The engine runs its own threads; starting BLAS's as well only slows the launch.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python would otherwise search every object for garbage several times as it exits.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with redirect_stdout(_CheckedOutput(sys.stdout)):
            return _run(parse_arguments(sys.argv[1:] if arguments is None else arguments))
    except _OutputError as failure:
        # Or Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader that has seen enough is no failure to report. Windows calls its closed pipe an invalid argument.
        if (error := failure.args[0]).errno not in (errno.EPIPE, errno.EINVAL):
            cause = import_module("histprob_desktop.document.atomic_write").cause_of(error)
            print(f"The output could not be written in full: {cause}. Send it to another place.", file=sys.stderr)
        return 1


class _OutputError(BaseException):
    """Carries the `OSError` of a write to standard output past the handlers for the command's own errors."""


class _CheckedOutput(io.TextIOBase):
    """Passes text to `stream`, which a windowed program lacks, and raises `_OutputError` if that fails."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()

    def write(self, text: str) -> int:
        try:
            written = self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            raise _OutputError(error) from error
        return written


def _run(options: argparse.Namespace) -> int:
    try:
        with _progress() as control, _rare_collections(options.module != "window"):
            return import_module(f"histprob_desktop.cli.{options.module}").run(options, control)
    except KeyboardInterrupt:
        return 130
    except UserError as user_error:
        message = user_error.message
    except MemoryError:
        message = "There is not enough memory. Use fewer scenarios, or close other programs."
    except Exception as error:
        if os.environ.get("HISTPROB_DEBUG"):
            raise
        message = f"HistProb itself is at fault, not your file: {error!r}. Set HISTPROB_DEBUG=1 for the details."
    print(message, file=sys.stderr)
    if getattr(options, "json", False):
        import_module("histprob_desktop.cli.output_formatting").print_json(
            {"problems": [{"severity": "error", "where": options.command, "message": message}]}
        )
    return 1


@contextmanager
def _rare_collections(wanted: bool) -> Iterator[None]:
    """Searches for garbage seldom, since imports and compiling make many objects and free few."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000 if wanted else thresholds[0])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _progress() -> Iterator[TaskContext]:
    """Shows progress on a terminal, for work that lasts long enough to need it."""
    due = monotonic() + 0.5

    def show(share: float) -> None:
        nonlocal due
        if monotonic() >= due:
            due = monotonic() + 0.1
            # The cursor goes back to the start, so that whatever is printed next covers this.
            print(f"{share:4.0%}\r", end="", file=sys.stderr, flush=True)

    shown = sys.stderr is not None and sys.stderr.isatty()
    try:
        yield TaskContext(show if shown else None)
    finally:
        if shown:
            print("    \r", end="", file=sys.stderr)
