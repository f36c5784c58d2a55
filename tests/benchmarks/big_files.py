"""Times opening, saving and renaming with a big table, and opening files at and past the size limit.

usage: python tests/benchmarks/big_files.py     (Linux; runs under a cap of 4 GB and 120 s of processor time)
"""

import gc
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from histprob_desktop.document import edits
from histprob_desktop.document.model import Column, Document, Table, Variable
from histprob_desktop.document.project_files import load, save
from histprob_desktop.document.validation import MAX_FILE_BYTES
from histprob_desktop.problems import UserError


def project(rows: int) -> Document:
    columns = (Column("site", "text"), Column("date", "date"), Column("count"), Column("size"), Column("note", "text"))
    cells = tuple((f"Site {i}", "2nd c. AD", str(i % 90), f"pert(1, 2, {i + 3})", "") for i in range(rows))
    return Document(variables=(Variable("e", "1"),), tables=(Table("finds", columns=columns, rows=cells),))


def timed(title: str, work: Callable[[], object]) -> None:
    start = time.process_time()
    try:
        work()
    except UserError:
        title += " (refused)"
    print(f"{title}: {time.process_time() - start:.3f} s")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    gc.disable()  # As in the window.
    with tempfile.TemporaryDirectory() as folder:
        path, document = Path(folder, "big.histprob"), project(200_000)
        timed("Save 200,000 rows of 5 cells", lambda: save(document, path))
        timed(f"Open them, {path.stat().st_size / 1e6:.0f} MB", lambda: load(path))
        timed("Rename a variable beside them", lambda: edits.rename(document, ("variables", 0), "f"))
        timed("Change one cell", lambda: edits.put(document, ("tables", 0, "rows", 5, 2), "7"))
        save(project(2_700_000), path)
        timed(f"Open {path.stat().st_size / 1e6:.0f} MB", lambda: load(path))
        with path.open("r+b") as file:
            file.truncate(MAX_FILE_BYTES + 1)
        timed("Open a file past the limit", lambda: load(path))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
