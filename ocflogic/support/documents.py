"""The versioned JSON envelope around everything that can be saved."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ocflogic.support import file_kinds, limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.files import Path, path_text, read_text, write_atomically
from ocflogic.support.integers import read_integer, within_limit
from ocflogic.text import abbreviated, integer_text, shorten

T = TypeVar("T")
_READERS: dict[str | None, str] = {
    file_kinds.NETWORK: "Network.load",
    file_kinds.DIMACS: "Ranking.from_dimacs",
    file_kinds.SCRIPT: "run_script",
    file_kinds.BASE: "BeliefBase.load",
}


def json_text(value: Any, levels: int = 2, ascii_only: bool = False) -> str:
    """JSON with exact integers of any size. The outer `levels` get one line for each item."""
    encode = json.JSONEncoder(ensure_ascii=ascii_only, allow_nan=False).encode

    def text(value: Any, depth: int) -> str:
        if depth >= levels:
            try:
                return encode(value)
            except ValueError:  # Python's limit on the digits of an integer
                if not isinstance(value, int | dict | list | tuple):
                    raise
        if isinstance(value, dict):
            brackets = "{}"
            items = [f"{encode(str(key))}: {text(item, depth + 1)}" for key, item in value.items()]
        elif isinstance(value, list | tuple):
            brackets, items = "[]", [text(item, depth + 1) for item in value]
        else:
            return integer_text(within_limit(value)) if type(value) is int else encode(value)
        if depth >= levels or not items:
            return brackets[0] + ", ".join(items) + brackets[1]
        margin = "\n" + "  " * depth
        return brackets[0] + ",".join(f"{margin}  {item}" for item in items) + margin + brackets[1]

    return text(value, 0)


def checksum(document: Mapping[str, Any]) -> str:
    """A digest of all else in a document, which survives changes of white space only."""
    import hashlib

    content = {key: document[key] for key in sorted(document) if key != "sha256"}
    return hashlib.sha256(json_text(content).encode(errors="backslashreplace")).hexdigest()


def envelope(kind: str, version: int = 1) -> dict[str, Any]:
    """The keys that every saved file starts with. Each kind counts its own versions."""
    return {"format": "ocflogic", "version": version, "kind": kind}


def check_envelope(document: Any, kind: str, newest: int = 1) -> None:
    """Refuse what is not of this `kind`, or has a later version than `newest`."""
    if not isinstance(document, dict) or document.get("format") != "ocflogic":
        raise OcfError("this is not a file that ocflogic saved")
    version, found = document.get("version"), document.get("kind")
    if type(version) is not int or version < 1 or not isinstance(found, str):
        raise OcfError("the file is damaged: it does not name its kind and version")
    if found != kind:
        raise OcfError(f"the file holds a saved {shorten(found)}, not a {kind}")
    if version > newest:
        raise OcfError(
            f"the file has format version {abbreviated(version)}, which is newer than this "
            f"ocflogic reads ({newest}); upgrade ocflogic"
        )


def save_document(path: Path, kind: str, body: Mapping[str, Any], version: int = 1) -> None:
    """Write `body`, which holds plain JSON data, as a document of this `kind`."""
    document = {**envelope(kind, version), **body}
    text = json_text({**document, "sha256": checksum(document)}) + "\n"
    data = text.encode(errors="backslashreplace")
    if len(data) > limits.SAVED_BYTES:
        cause = f"the file would be larger than {limits.SAVED_BYTES // 2**20} MiB, the limit"
        raise TooLarge(cause).in_file(path_text(path))
    write_atomically(path, data, file_kinds.SAVED)


def load_document(
    path: Path, kind: str, restore: Callable[[dict[str, Any]], T], newest: int = 1
) -> T:
    """Read a document of this `kind`, of any version up to `newest`, and build its object.

    `restore` may index and unpack freely: data of the wrong shape is reported as damage.
    """
    name = path_text(path)
    if os.path.isfile(name) and (held := file_kinds.kind_of_file(name)) in _READERS:
        cause = f"the file holds {held}, not a saved {kind}; read it with {_READERS[held]}"
        raise OcfError(cause).in_file(name)
    text = read_text(name, limits.SAVED_BYTES)
    try:
        document = json.loads(text, parse_int=read_integer)
        check_envelope(document, kind, newest)
        if document["sha256"] != checksum(document):
            raise OcfError("the file is damaged: its content does not match its checksum")
        return restore(document)
    except json.JSONDecodeError as error:
        cause = f"the file is damaged or not JSON: {error.msg}"
        raise OcfError(cause).at(text, error.pos, name) from None
    except OcfError as error:
        raise error.in_file(name) from None
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        cause = f"the file is damaged: it does not have the layout of a saved {kind}"
        raise OcfError(cause).in_file(name) from error
