"""Saying why a name is not declared: a typo, the wrong number of indices, or a bad index."""

from collections.abc import Iterable

from ocflogic.logic.names import index_word, indexed_name, split_name
from ocflogic.logic.variable import Sorts, canonical, value_text
from ocflogic.support.errors import unknown
from ocflogic.text import shorten


def undeclared(name: str, declared: Iterable[str], sorts: Sorts) -> tuple[str, str | None]:
    """Why a name is not among the `declared` ones, and the index that is at fault, if one is."""
    if name == "given":
        return "undeclared name 'given'; evidence follows a query directly: marginals wet", None
    if name in ("True", "False", "TRUE", "FALSE"):
        return f"undeclared name '{name}'; the constant is written '{name.lower()}'", None
    family, indices = split_name(canonical(name)) or (name, [])
    families: dict[str, list[list[str]]] = {}
    for other in declared:
        other_family, other_indices = split_name(other) or (other, [])
        families.setdefault(other_family, []).append(other_indices)
    if family not in families:
        return unknown("undeclared name", family, families), None
    alike = [others for others in families[family] if len(others) == len(indices)]
    if not alike:
        example = families[family][0]
        if not example:
            return f"'{shorten(family)}' takes no index", None
        count = "1 index" if len(example) == 1 else f"{len(example)} indices"
        shown = shorten(indexed_name(family, example))
        return f"'{shorten(family)}' takes {count}, not {len(indices)}, as in {shown}", None
    for place, index in enumerate(indices):
        allowed = list(dict.fromkeys(others[place] for others in alike))
        if index not in allowed:
            return _outside(index, allowed, family, sorts), index_word(index)
    return f"'{shorten(name)}' is not among the declared variables of '{shorten(family)}'", None


def _outside(index: str, allowed: list[str], family: str, sorts: Sorts) -> str:
    fitting = (n for n, values in sorts.items() if list(map(value_text, values)) == allowed)
    sort = next(fitting, None)
    where = f"the sort '{shorten(sort)}'" if sort else f"the indices of '{shorten(family)}'"
    if index[:1].isupper() and not any(other[:1].isupper() for other in allowed):
        return (
            f"the index '{shorten(index)}' is not bound; bind it with 'for {shorten(index)} in "
            f"{shorten(sort or '...')}', forall or exists"
        )
    return unknown(f"an index is outside {where}:", index, allowed)
