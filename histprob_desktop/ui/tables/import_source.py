"""Reads the file or clipboard text that the import dialog previews."""

from dataclasses import replace
from pathlib import Path

from histprob_desktop.document.model import Dating
from histprob_desktop.io.importing.options_and_preview import ImportOptions, ImportPreview, RawGrid
from histprob_desktop.io.importing.table_reading import pasted_grid, preview_grid, read_grid
from histprob_desktop.task_context import TaskContext


class ImportSource:
    """Keeps the cells last read, so that a choice about a column does not read the file again."""

    def __init__(self, origin: Path | str) -> None:
        self._origin = origin
        self._read: tuple[object, RawGrid] | None = None
        self.title = origin.name if isinstance(origin, Path) else "From the clipboard"
        self.name = (origin.stem.strip() if isinstance(origin, Path) else "") or "table"
        self.may_be_text = isinstance(origin, Path) and not origin.suffix.lower().startswith((".xls", ".ods"))

    def preview(self, options: ImportOptions, dating: Dating, control: TaskContext) -> ImportPreview:
        """Returns the table as it would be imported, guessing which columns hold dates. Call it on the worker."""
        key, read = (options.sheet, options.separator, options.encoding), self._read
        if read is None or read[0] != key:
            origin = self._origin
            grid = read_grid(origin, options, control) if isinstance(origin, Path) else pasted_grid(origin)
            self._read = read = key, grid
        return preview_grid(read[1], replace(options, guess_dates=True), dating, control)

    def citation(self, preview: ImportPreview) -> tuple[str, ...]:
        if not isinstance(self._origin, Path):
            return ()
        sheet = f", sheet {preview.options.sheet}" if len(preview.sheets) > 1 else ""
        return (f"Imported from {self.title}{sheet}",)
