"""Copies of unsaved work, which outlive a crash.

Each window with unsaved work holds a locked folder. A folder whose lock can be taken was left by a window that died.
"""

import json
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from histprob_desktop.document.atomic_write import write_bytes
from histprob_desktop.document.model import Document
from histprob_desktop.document.project_files import SUFFIX, load, save
from histprob_desktop.document.saved_versions import digest_on_disk
from histprob_desktop.problems import UserError


@dataclass(frozen=True)
class ProjectOrigin:
    """Records the file that the open project came from."""

    name: str = "Untitled"
    path: str = ""
    """Empty until it has been saved."""
    digest: str = ""
    """Of the file as it was opened or last saved."""


class RecoveryDraft:
    """Holds one window's unsaved work in a locked folder."""

    def __init__(self, folder: Path, origin: ProjectOrigin) -> None:
        self.origin = origin
        self.path = folder / f"unsaved{SUFFIX}"
        self.written = datetime.now()
        self._folder, self._about = folder, folder / "origin.json"
        self._lock = QLockFile(f"{folder}.lock")
        # By default a lock goes stale after 30 seconds, even while its window lives.
        self._lock.setStaleLockTime(0)

    @classmethod
    def new(cls, root: Path, origin: ProjectOrigin) -> "RecoveryDraft":
        return cls(root / secrets.token_hex(8), origin)

    def write(self, document: Document) -> None:
        if not self._about.exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            # The lock comes first, or a window that is just starting would clear the folder away.
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise OSError(f"Cannot lock {self._folder}")
            self._folder.mkdir(exist_ok=True)
            write_bytes(self._about, json.dumps(asdict(self.origin)).encode())
        save(document, self.path)

    def claim(self) -> bool:
        """Takes the lock, if its owner is dead and left work that is in no saved file."""
        if self._is_in_use():
            return False
        with suppress(OSError, ValueError, TypeError):  # The work is worth having even if its origin is lost.
            self.origin = ProjectOrigin(**json.loads(self._about.read_bytes()))
        if not self.path.exists() or self._is_saved():
            self.discard()
            return False
        if not self.origin.path:
            with suppress(UserError):
                self.origin = replace(self.origin, name=load(self.path).title.strip() or self.origin.name)
        self.written = datetime.fromtimestamp(self.path.stat().st_mtime)
        return True

    def release(self) -> None:
        """Leaves the work for another time."""
        self._lock.unlock()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._lock.unlock()

    def _is_in_use(self) -> bool:
        """Takes the lock, or returns True if a living window holds it.

        What a lock file says is no guide: a power cut may empty it, and the machine may have been renamed since. But
        the system refuses to remove one that is held. A lock that cannot be written, as on a full disk, hides nothing.
        """
        if self._lock.tryLock(0) or (self._lock.removeStaleLockFile() and self._lock.tryLock(0)):
            return False
        return self._lock.error() == QLockFile.LockError.LockFailedError

    def _is_saved(self) -> bool:
        saved = digest_on_disk(Path(self.origin.path)) if self.origin.path else None
        return saved is not None and saved == digest_on_disk(self.path)


def abandoned_drafts(root: Path) -> list[RecoveryDraft]:
    """Returns the drafts of dead windows, newest first. Each is locked against other windows: release or discard it."""
    drafts = [RecoveryDraft(folder, ProjectOrigin()) for folder in root.glob("*") if folder.is_dir()]
    return sorted((draft for draft in drafts if draft.claim()), key=lambda draft: draft.written, reverse=True)
