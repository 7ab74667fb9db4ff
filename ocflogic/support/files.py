"""Reading and writing users' files."""

import errno
import importlib
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeAlias

from ocflogic.support import file_kinds, limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.replacing import replace_content

Path: TypeAlias = "str | os.PathLike[str]"

# The device and inode of each file that the running command has read.
_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)
_MOST_LINKS = 40


def path_text(path: Path) -> str:
    """A path as a string."""
    if not isinstance(path, str | os.PathLike):
        raise OcfError(f"expected a file's path, not a value of type {type(path).__name__}")
    return os.fsdecode(path)


def read_text(path: Path, limit: int = limits.TEXT_BYTES, gzipped: bool = False) -> str:
    """The text of a UTF-8 file, without byte-order mark and with `\\n` as its line end.

    For a `gzipped` file, the limit holds for the unpacked text too.
    """
    name = path_text(path)
    too_large = TooLarge(f"the file is larger than {limit // 2**20} MiB, which is the limit")
    try:
        status = os.stat(name)
        if status.st_size > limit:
            raise too_large.in_file(name)
        if (inputs := _inputs.get()) is not None:
            inputs.add((status.st_dev, status.st_ino))
        parts: list[str] = []
        opener = importlib.import_module("gzip").open if gzipped else open
        with opener(name, "rt", encoding="utf-8-sig") as file:
            # A pipe has no size beforehand.
            while part := file.read(2**20):
                parts.append(part)
                if "\0" in part:
                    raise UnicodeError
                if len(parts) * 2**20 > limit:
                    raise too_large.in_file(name)
    except UnicodeError:
        cause = "the file is binary or in another encoding; save it as UTF-8 text"
        raise OcfError(cause).in_file(name) from None
    except (EOFError, OSError, ValueError, zlib.error) as error:
        raise _failed("read", name, error) from None
    return "".join(parts)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Run a command: no output in this block replaces a file that `read_text` has read in it."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def check_output(path: Path, kind: str | None) -> None:
    """Decide whether content of a kind may be written to a file. Every output is decided here.

    Args:
        path: The file, which need not exist.
        kind: What would be written: one of `file_kinds`, or other words with their article.

    Raises:
        OcfError: The file cannot be written or is write-protected, it holds another of the kinds
            that `file_kinds` recognises, or it is an input of the running command. Saved files
            and journals are read in order to be written again, so they do not count as inputs.
    """
    name = path_text(path)
    try:
        if is_stream(name):
            return
        target = os.path.realpath(name)
        if not os.path.basename(name) or os.path.isdir(target):
            raise OSError("this must name a file, not a folder")
        if not os.path.lexists(target):
            if not os.path.isdir(folder := os.path.dirname(target)):
                raise OSError("it must be in a folder that exists")
            if not os.access(folder, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            return
        status = os.stat(target)
        # The system lets root write to any file, but nobody clears every write bit by accident.
        if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
            raise OSError(f"{os.strerror(errno.EACCES)}; it is write-protected")
        held = file_kinds.kind_of_file(target)
    except (OSError, ValueError) as error:
        raise _failed("write", name, error) from None
    if held not in (None, kind):
        cause = f"the file holds {held}, so it is not replaced by {kind or 'other content'}"
        raise OcfError(f"{cause}; choose another name, or delete the file first").in_file(name)
    is_input = (status.st_dev, status.st_ino) in (_inputs.get() or ())
    if is_input and status.st_size and held not in (file_kinds.SAVED, file_kinds.JOURNAL):
        cause = "the file is an input of this command, so it is not replaced; choose another name"
        raise OcfError(cause).in_file(name)


def write_atomically(path: Path, content: str | bytes, kind: str | None = None) -> None:
    """Replace a file by `content` whole, or leave it as it was. A stream is written to instead.

    `check_output` decides whether that is allowed. A script, base, network or DIMACS model shows
    its `kind` by itself; other content must name it.
    """
    name = path_text(path)
    try:
        data = content.encode() if isinstance(content, str) else content
        check_output(
            name, kind or file_kinds.kind_of_content(data) or file_kinds.kind_of_name(name)
        )
        if is_stream(name):
            append(name, data)
        else:
            replace_content(os.path.realpath(name), data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise _failed("write", name, error) from None


def append(name: str, data: bytes) -> None:
    """Add to the end of a stream, or of a file that `check_output` has allowed."""
    try:
        descriptor = _descriptor(name)
        if descriptor is not None:
            for printed in filter(None, (sys.stdout, sys.stderr)):
                printed.flush()
        with open(name, "ab") if descriptor is None else open(os.dup(descriptor), "wb") as file:
            file.write(data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise _failed("write", name, error) from None


def is_stream(name: str) -> bool:
    """Whether this is a pipe, a device, or a file that the process was handed for its output."""
    try:
        mode = os.stat(name).st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) or _descriptor(name) is not None


def _descriptor(name: str) -> int | None:
    """The open file that a name stands for, as `/dev/fd/3` does, or `log` after `>> log`."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(name), os.fstat(descriptor)):
                return descriptor
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def _failed(verb: str, name: str, error: Exception) -> OcfError:
    reason = getattr(error, "strerror", None) or error
    return OcfError(f"cannot {verb} the file: {reason}").in_file(name)
