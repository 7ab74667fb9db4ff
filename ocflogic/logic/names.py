"""How names and values are spelled, among them the names of indexed variables.

An indexed variable is an ordinary one whose name is spelled like `likes(opus, tweety)`. So a
formula can be read back from its text without knowing the sorts that it was built from.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from ocflogic.logic.variable import Value, canonical, value_text

RESERVED = frozenset({"and", "or", "not", "in", "true", "false"})
_DIGITS_FIRST = re.compile(r"\w+", re.ASCII)
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_INDEX = r'"(?:[^"\\]|\\.)*+"|[^\s,()"]++'
_INDEXED = re.compile(rf"([^(]+)\(((?:{_INDEX})(?:, (?:{_INDEX}))*+)\)")


def word(value: Value) -> str:
    """A name or value, in quotes if it would not be read back without them."""
    if not isinstance(value, str):
        return value_text(value)
    if _is_plain(value):
        return value
    indexed = split_name(value)
    return value if indexed and _is_plain(indexed[0]) and indexed[0] != "sum" else quoted(value)


def quoted(text: str) -> str:
    """Text in double quotes, with JSON's escapes for all that cannot be printed."""
    import json

    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in escaped)


def is_integer_text(text: str) -> bool:
    """Whether text is spelled as an integer prints; `007` is not."""
    return _INTEGER.fullmatch(text) is not None


def indexed_name(family: str, indices: Iterable[Value]) -> str:
    """The name of one variable of a family."""
    return f"{family}({', '.join(map(index_word, indices))})"


def index_word(value: Value) -> str:
    """A value as it stands in the name of an indexed variable."""
    return _text_index(value) if isinstance(value, str) else value_text(value)


@lru_cache(maxsize=4096)
def _text_index(value: str) -> str:
    text = canonical(value)
    bare = _is_plain(text) or is_integer_text(text) or text in ("true", "false")
    return text if bare else quoted(text)


def split_name(name: str) -> tuple[str, list[str]] | None:
    """The family and the indices, if `indexed_name` could have made this name."""
    match = _INDEXED.fullmatch(name) if name.endswith(")") else None
    if match is None:
        return None
    indices = re.findall(_INDEX, match[2])
    if '"' in match[2]:
        import json

        try:
            indices = [json.loads(index) if index[0] == '"' else index for index in indices]
        except ValueError:
            return None
    return (match[1], indices) if indexed_name(match[1], indices) == name else None


def _is_plain(text: str) -> bool:
    spelled = text.isidentifier() or (_DIGITS_FIRST.fullmatch(text) and not text.isdigit())
    return bool(spelled) and text.isprintable() and text not in RESERVED
