"""Opens and saves project files. Every failure is a `UserError`, and leaves the file as it was."""

import json
from pathlib import Path

from histprob_desktop.document.atomic_write import write_bytes
from histprob_desktop.document.json_reader import from_json
from histprob_desktop.document.json_writer import to_json
from histprob_desktop.document.model import Document
from histprob_desktop.document.validation import check_document, check_size
from histprob_desktop.problems import UserError

SUFFIX = ".histprob"


def load(path: str | Path) -> Document:
    return load_with_content(path)[0]


def load_with_content(path: str | Path) -> tuple[Document, bytes]:
    """Returns the project, and the very bytes that it was read from."""
    try:
        content = _read(Path(path))
        return loads(content), content
    except UserError as error:
        raise UserError(f"“{path}” could not be opened. {error.message}") from None


def save(document: Document, path: str | Path) -> None:
    write_bytes(path, encode(document))


def loads(content: str | bytes) -> Document:
    check_size(len(content))
    try:
        document = from_json(_decode(content) if isinstance(content, bytes) else content.removeprefix("\ufeff"))
    except MemoryError:
        raise UserError("There is not enough memory for it. Close other programs and try again.") from None
    check_document(document)
    return document


def dumps(document: Document) -> str:
    """Refuses what `loads` would refuse, so that no file is written that cannot be opened."""
    check_document(document)
    return to_json(document)


def encode(document: Document) -> bytes:
    # An undecodable file name, cited as a source, holds half a surrogate pair. This writes it as a JSON escape.
    content = dumps(document).encode("utf-8", "backslashreplace")
    check_size(len(content))
    return content


def _read(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise UserError("It is a folder or a device, not a project file.")
        check_size(size)
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError("There is no such file. It may have been moved, or be on a drive that is unplugged.") from None
    except PermissionError:
        raise UserError("You do not have permission to read it, or another program has locked it.") from None
    except OSError as error:
        raise UserError(f"The system says: {error.strerror}.") from None


def _decode(content: bytes) -> str:
    """Decodes UTF-8, or what Notepad calls Unicode."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        if not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            raise UserError("It is not a HistProb project. To use a spreadsheet, import it as a table.") from None
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"Line {line} is not UTF-8 text. If you changed the file in an editor, save it again there as UTF-8."
        ) from None
