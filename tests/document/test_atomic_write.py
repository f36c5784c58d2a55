import errno
import os
import sys
from pathlib import Path

import pytest

from histprob_desktop.document import atomic_write
from histprob_desktop.document.atomic_write import replacing, write_bytes
from histprob_desktop.problems import UserError


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.svg"
    path.write_bytes(b"old")
    return path


def untouched(path):
    return path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


def test_the_old_file_stands_until_the_new_one_is_whole(old):
    with replacing(old) as temporary:
        temporary.write_bytes(b"new")
        assert (temporary.suffix, old.read_bytes()) == (".svg", b"old")
    assert old.read_bytes() == b"new"
    assert list(old.parent.iterdir()) == [old]


def test_a_failure_in_the_block_leaves_no_trace(old):
    with pytest.raises(ZeroDivisionError), replacing(old) as temporary:
        temporary.write_bytes(b"half")
        raise ZeroDivisionError
    assert untouched(old)


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EIO, "unplugged")])
def test_disk_failures_are_explained(old, monkeypatch, code, cause):
    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(UserError, match=cause):
        write_bytes(old, b"new")
    assert untouched(old)


def test_a_name_that_the_disk_refuses_is_explained(tmp_path, monkeypatch):
    def refuse(self, target):
        raise OSError(errno.EINVAL, "The parameter is incorrect")

    with monkeypatch.context() as disk:
        disk.setattr(Path, "replace", refuse)
        with pytest.raises(UserError, match=r"allows no “\?” in a name.*another name"):
            write_bytes(tmp_path / "How many?.pdf", b"new")
        with pytest.raises(UserError, match="parameter is incorrect"):
            write_bytes(tmp_path / "How many.pdf", b"new")
    write_bytes(tmp_path / "How many.pdf", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["How many.pdf"]


def test_a_path_that_cannot_be_followed_is_explained(old, monkeypatch):
    def fail(path):
        raise OSError(errno.EIO, "A device attached to the system is not functioning")

    with monkeypatch.context() as drive, pytest.raises(UserError, match="unplugged"):
        drive.setattr(os.path, "realpath", fail)
        write_bytes(old, b"new")
    assert untouched(old)


def test_a_vanished_folder_is_not_made_again(tmp_path):
    with pytest.raises(UserError, match="folder is not there"):
        write_bytes(tmp_path / "stick" / "a.histprob", b"new")
    with pytest.raises(UserError, match="a folder or a device"):
        write_bytes(tmp_path, b"new")
    assert not list(tmp_path.iterdir())


def test_a_protected_file_is_not_replaced(old, monkeypatch):
    # Permissions do not bind an administrator, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(UserError, match="read-only"):
        write_bytes(old, b"new")
    assert untouched(old)


@pytest.mark.parametrize("failures", [2, 99])
def test_a_file_held_by_a_sync_client_is_tried_again(old, monkeypatch, failures):
    rename, refusals = Path.replace, iter(range(failures))

    def held(self, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "held")
        return rename(self, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(atomic_write, "_PAUSES", (0, 0, 0))
    if failures == 2:
        write_bytes(old, b"new")
        assert old.read_bytes() == b"new"
    else:
        with pytest.raises(UserError, match="another program"):
            write_bytes(old, b"new")
        assert untouched(old)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX links, modes and long names")
def test_links_permissions_and_long_names(old):
    old.chmod(0o640)
    link = old.with_name("x" * 250 + ".svg")
    link.symlink_to(old)
    write_bytes(link, b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o640)
    write_bytes(old.with_name("y" * 255), b"long")
    assert old.with_name("y" * 255).read_bytes() == b"long"
