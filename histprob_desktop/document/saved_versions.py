"""Keeps earlier saved versions of projects, and saves without going over someone else's work unasked."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from time import time_ns

from histprob_desktop.document.atomic_write import replacing, write_bytes
from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import SUFFIX, encode
from histprob_desktop.document.validation import MAX_FILE_BYTES
from histprob_desktop.problems import UserError

KEEP_LATEST = 20
KEEP_DAYS = 30
KEEP_BYTES = 500_000_000


class ChangedOnDisk(Exception):
    """The file is no longer the one that was opened or last saved."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def digest_on_disk(path: Path) -> str | None:
    """Returns the digest of the file, or None if there is no file to read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError:
        return None


@dataclass(frozen=True)
class SavedVersion:
    """Describes one kept copy of a project."""

    path: Path
    """An ordinary project file."""
    saved: datetime
    digest: str
    size: int


class History:
    """Keeps its copies under `folder`, away from the project, so that they outlive a lost drive or a sync mishap."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, document: Document, path: Path, expected: str | None) -> str:
        """Returns the new digest. Raises `ChangedOnDisk` if a file is there whose digest is not `expected`.

        With None, the user has agreed to replace whatever is there.
        """
        content = encode(document)
        with replacing(path) as temporary:
            temporary.write_bytes(content)
            # Looked at last, so that a sync service has the least time to slip a change in.
            if path.exists():
                status = path.stat()
                old = path.read_bytes() if status.st_size <= MAX_FILE_BYTES else b""
                if expected is not None and digest_of(old) != expected and old != content:
                    raise ChangedOnDisk
                self._keep(path, old, min(status.st_mtime_ns, time_ns()))
        self._keep(path, content, time_ns(), latest=True)
        return digest_of(content)

    def versions(self, path: Path) -> list[SavedVersion]:
        """Returns the kept copies, newest first."""
        found = []
        for copy in self._folder_of(path).glob(f"[0-9]*-*{SUFFIX}"):
            # Another window may be pruning the same folder.
            with suppress(OSError, ValueError):
                stamp, digest = copy.stem.split("-")
                found.append(SavedVersion(copy, datetime.fromtimestamp(int(stamp) / 1e9), digest, copy.stat().st_size))
        return sorted(found, key=lambda version: version.path.name, reverse=True)

    def _folder_of(self, path: Path) -> Path:
        return self._folder / digest_of(os.fsencode(os.path.normcase(os.path.realpath(path))))

    def _keep(self, path: Path, content: bytes, stamp: int, latest: bool = False) -> None:
        # A full or read-only home folder must not stop a save to a memory stick.
        with suppress(OSError, UserError):
            digest, folder = digest_of(content), self._folder_of(path)
            copy = folder / f"{max(stamp, 0):020}-{digest}{SUFFIX}"
            same = next(folder.glob(f"*-{digest}{SUFFIX}"), None)
            if same is None and content:
                folder.mkdir(parents=True, exist_ok=True)
                write_bytes(copy, content)
            elif same and latest:
                same.rename(copy)
            if latest:
                self._prune(path)

    def _prune(self, path: Path) -> None:
        """Keeps the latest saves, and the last of each of the latest days on which there was one."""
        days: set[date] = set()
        total = 0
        for rank, version in enumerate(self.versions(path)):
            last_of_day = version.saved.date() not in days
            days.add(version.saved.date())
            wanted = rank < KEEP_LATEST or (last_of_day and len(days) <= KEEP_DAYS)
            if wanted and total + version.size <= KEEP_BYTES:
                total += version.size
            else:
                version.path.unlink(missing_ok=True)
