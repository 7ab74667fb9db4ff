"""Giving a regular file new content, while all else about it stays: owner, mode and links."""

import errno
import os
import stat
import time
from contextlib import suppress

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".ocflogic-", ".tmp"
# A draft exists only while it is written, so one that has rested this long was abandoned.
_ABANDONED_SECONDS = 60
_OPEN_FILES = "/proc/self/fd"


def replace_content(target: str, data: bytes) -> None:
    """Write a draft and rename it to `target`, so that a failure leaves the old content.

    A renamed draft is a new file. Where it cannot stand in for the old one, that is overwritten:
    if it has other hard links, an owner that we cannot give, or a folder that we cannot change.
    """
    old = os.stat(target) if os.path.exists(target) else None
    if old is None or old.st_nlink == 1:
        try:
            return _rename_draft(target, data, old)
        except OSError as error:
            cannot_stand_in = (errno.EACCES, errno.EPERM, errno.EINVAL, errno.EBUSY, errno.EROFS)
            if old is None or error.errno not in cannot_stand_in:
                raise
    return _overwrite(target, data)


def _rename_draft(target: str, data: bytes, old: os.stat_result | None) -> None:
    folder = os.path.dirname(target)
    draft = os.path.join(folder, _DRAFT_PREFIX + os.urandom(6).hex() + _DRAFT_SUFFIX)
    nameless = _nameless_file(folder)
    if nameless is None:
        _remove_abandoned_drafts(folder)
    try:
        with open(draft, "xb") if nameless is None else open(nameless, "wb") as file:
            if old is not None:
                _copy_rights(target, old, file.fileno())
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Only with a folder's descriptor, which it ignores, does `link` follow the link.
                os.link(f"{_OPEN_FILES}/{nameless}", draft, src_dir_fd=nameless)
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _nameless_file(folder: str) -> int | None:
    """A file that vanishes with the process, even after `kill -9`. Only Linux has them."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


def _remove_abandoned_drafts(folder: str) -> None:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(_DRAFT_PREFIX) and entry.name.endswith(_DRAFT_SUFFIX):
                with suppress(OSError):
                    if time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS:
                        os.remove(entry)


def _copy_rights(source: str, old: os.stat_result, draft: int) -> None:
    if os.name != "posix":
        return
    new = os.fstat(draft)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        os.chown(draft, old.st_uid, old.st_gid)
    os.chmod(draft, stat.S_IMODE(old.st_mode))
    if hasattr(os, "listxattr"):  # Access control lists are among the attributes.
        with suppress(OSError):
            for attribute in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(draft, attribute, os.getxattr(source, attribute))


def _overwrite(target: str, data: bytes) -> None:
    size = os.path.getsize(target)
    # The file grows first, so that a full disk is met before any old byte is touched.
    try:
        with open(target, "ab") as file:
            file.write(data[size:])
    except BaseException:
        os.truncate(target, size)
        raise
    with open(target, "r+b") as file:
        file.write(data[:size])
        file.truncate(len(data))
        os.fsync(file.fileno())
