"""Stored worlds and revisions as plain data, for files and for other processes."""

from collections.abc import Iterable
from typing import Any

from ocflogic.features.language import FeatureQuery, Language
from ocflogic.features.revision import Revision
from ocflogic.features.store import FeatureStore, Selection
from ocflogic.support.integers import natural_number
from ocflogic.syntax.parsing import as_formula


def world_rows(store: FeatureStore, language: Language, lowered_by: int = 0) -> list[Any]:
    """For each stored world: its features, the values of the ordinary variables, and its rank."""
    values: dict[int, list[Any]] = {}
    rows = []
    for features, number, rank in store.rows():
        if number not in values:
            values[number] = list(language.world(number).values())
        rows.append([features, values[number], rank - lowered_by])
    return rows


def restore_worlds(rows: Iterable[Any], store: FeatureStore, language: Language) -> None:
    """Fill an empty store from what `world_rows` gave."""
    numbers: dict[tuple[Any, ...], tuple[int]] = {}
    variables = language.signature.variables
    for features, values, rank in rows:
        if (key := tuple(values)) not in numbers:
            numbers[key] = (
                language.number(v.index(x) for v, x in zip(variables, key, strict=True)),
            )
        store.include(
            Selection(language.seen(features), numbers[key]), natural_number(rank, "a rank")
        )
    if store.least(store.everything):
        raise ValueError("no world has rank 0")


def revision_row(revision: Revision) -> dict[str, Any]:
    """A revision as plain data."""
    seen, formula, is_conditional = revision.query
    return {
        "features": seen,
        "formula": str(formula),
        "conditional": is_conditional,
        "strength": revision.strength,
        "operator": revision.operator,
    }


def restore_revision(row: dict[str, Any], language: Language) -> Revision:
    """The revision that `revision_row` wrote."""
    is_conditional = bool(row["conditional"])
    seen = language.seen(row["features"]) if is_conditional or row["features"] is not None else None
    query = FeatureQuery(seen, as_formula(row["formula"], language.signature), is_conditional)
    revision = Revision(query, natural_number(row["strength"], "the strength"), row["operator"])
    revision.check()
    return revision
