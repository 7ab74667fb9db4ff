"""Strengths as users give them, to a c-revision or to a belief base."""

from collections.abc import Mapping
from typing import Any, TypeGuard

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.signature import Signature
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import as_integer, natural_number
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated


def gives_strengths(given: object, signature: Signature) -> TypeGuard[Mapping[Any, Any]]:
    """Whether this maps rules to strengths. A mapping of variables to values is one formula."""
    if not isinstance(given, Mapping):
        return False

    def is_value(key: object, value: object) -> bool:
        variable = signature.by_name.get(key) if isinstance(key, str) else None
        return variable is not None and (not variable.is_boolean or as_integer(value) is None)

    return not given or not all(is_value(key, value) for key, value in given.items())


def checked_strength(rule: Conditional, strength: object) -> int:
    """A rule's strength as a whole number from 1."""
    number = as_integer(strength)
    if number is not None and number >= 1:
        return natural_number(number, "a strength")
    what = f"for {query_preview(rule)}, the strength"
    if number is None:
        return natural_number(strength, what)  # which raises
    raise OcfError(
        f"{what} must be at least 1, but is {abbreviated(number)}; "
        "with less, a ranking could meet it and still not believe the rule"
    )
