"""Reading and writing users' files."""

import os
from typing import TypeAlias

from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge

Path: TypeAlias = "str | os.PathLike[str]"


def path_text(path: Path) -> str:
    """A path as a string."""
    if not isinstance(path, str | os.PathLike):
        raise OcfError(f"expected a file's path, not a value of type {type(path).__name__}")
    return os.fsdecode(path)


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    """The text of a UTF-8 file, without byte-order mark and with `\\n` as its line end."""
    name = path_text(path)
    too_large = TooLarge(f"the file is larger than {limit // 2**20} MiB, which is the limit")
    try:
        if os.path.getsize(name) > limit:
            raise too_large.in_file(name)
        parts: list[str] = []
        with open(name, encoding="utf-8-sig") as file:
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
    except (OSError, ValueError) as error:
        raise _failed("read", name, error) from None
    return "".join(parts)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file by `content` whole, or leave it as it was."""
    name = path_text(path)
    try:
        data = content.encode() if isinstance(content, str) else content
        if os.path.exists(name) and not os.path.isfile(name):
            # Renaming would put a file in the place of a pipe or a device.
            with open(name, "wb") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(name), data)
    except (OSError, ValueError) as error:
        raise _failed("write", name, error) from None


def _replace(target: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(target), f".ocflogic-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _failed(verb: str, name: str, error: Exception) -> OcfError:
    reason = getattr(error, "strerror", None) or error
    return OcfError(f"cannot {verb} the file: {reason}").in_file(name)
