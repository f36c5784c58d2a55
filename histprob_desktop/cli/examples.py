"""`histprob examples [--to DIR]`: lists the bundled examples, or writes them out."""

import argparse
from pathlib import Path

from histprob_desktop.cli.output_formatting import table_text
from histprob_desktop.document.atomic_write import write_bytes
from histprob_desktop.document.examples import examples
from histprob_desktop.problems import UserError
from histprob_desktop.task_context import TaskContext


def run(options: argparse.Namespace, control: TaskContext) -> int:
    if options.to is None:
        _list()
    else:
        _write(options.to)
    return 0


def _list() -> None:
    print(table_text([(example.path.name, example.title) for example in examples()]))
    print("\nTo get copies that you can run and change: histprob examples --to FOLDER")


def _write(folder: Path) -> None:
    changed = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for example in examples():
            target, content = folder / example.path.name, example.path.read_bytes()
            if not target.exists():
                write_bytes(target, content)
            elif target.read_bytes() != content:
                changed.append(target.name)
                continue
            print(target)
    except OSError as error:
        raise UserError(f"The examples could not be written to “{folder}”: {error.strerror}.") from None
    if changed:
        raise UserError(
            f"These files in “{folder}” differ from the examples, so they were left alone: {', '.join(changed)}. "
            "To get fresh copies, rename them or choose another folder."
        )
