"""Writes a file atomically, so that it is always the old one or the new one, whole."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from histprob_desktop.problems import UserError

# On Windows, sync clients and virus scanners hold a file open for a moment, which makes a rename fail.
_PAUSES = (0.02, 0.05, 0.1, 0.25, 0.5)
# Windows refuses these in a name, and so do most memory sticks on any system.
_REFUSED_MARKS = '<>:"|?*'

_GONE = "its folder is not there. The drive may have been unplugged, or the folder moved"
_LOCKED = "the file or its folder is read-only, or another program has the file open"
_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.EFBIG: "the file is too large for this disk",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: _LOCKED,
    errno.EPERM: _LOCKED,
    errno.ENOENT: _GONE,
    errno.ENOTDIR: _GONE,
    errno.ENODEV: _GONE,
    errno.EIO: "the drive does not answer. It may have been unplugged",
    errno.ENAMETOOLONG: "the name is too long",
}


def cause_of(error: OSError) -> str:
    """Returns why a write failed, as a clause."""
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yields a path to write to, with the same suffix. It takes the place of `path` only if the block succeeds.

    Links and permissions are kept. Any `OSError`, also from the block, becomes a `UserError` that gives the cause.
    """
    try:
        with _replacement(Path(os.path.realpath(path))) as temporary:
            yield temporary
    except OSError as error:
        cause, remedy = cause_of(error), "Try another place"
        if error.errno == errno.EINVAL and (marks := [mark for mark in _REFUSED_MARKS if mark in Path(path).name]):
            cause, remedy = f"this disk allows no “{marks[0]}” in a name", "Choose another name"
        raise UserError(f"“{path}” could not be saved: {cause}. Nothing was overwritten. {remedy}.") from error


def write_bytes(path: str | Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def _replacement(target: Path) -> Iterator[Path]:
    # Short, since the target's name may be as long as the disk allows.
    temporary = target.parent / f".~{secrets.token_hex(6)}{target.suffix[:12]}"
    try:
        exists = target.exists()
        if exists and not target.is_file():
            raise OSError(errno.EISDIR, "a folder or a device has that name")
        if exists and not os.access(target, os.W_OK):
            # A rename asks only the folder, so it would go over a file that its owner has protected.
            raise PermissionError(errno.EACCES, "read-only")
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if exists:
            with suppress(OSError):  # Memory sticks have no permissions to set.
                shutil.copymode(target, temporary)
        _rename(temporary, target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _rename(temporary: Path, target: Path) -> None:
    for pause in _PAUSES:
        try:
            temporary.replace(target)
            break
        except PermissionError:
            time.sleep(pause)
    else:
        temporary.replace(target)
    # The new name survives a power cut only once the folder is flushed. Windows and some shares cannot do that.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
