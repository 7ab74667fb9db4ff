"""A ranking's steps as plain data, for files and for other processes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import ATOM, Formula, Relation, subformulas
from ocflogic.logic.signature import Signature, declare, declared_variable
from ocflogic.logic.variable import Variable
from ocflogic.ranking.edits import Edit, Primitive
from ocflogic.ranking.history import HistoryStep
from ocflogic.support import limits
from ocflogic.syntax.parsing import FormulaBuilder, formula_grammar, parse_text
from ocflogic.syntax.printing import pieces

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT_VERSION = 2
# A part gets a name if it is used twice and longer than the first, or longer than the second.
_SHORT, _LONG = 16, 5000


def variables_data(variables: Sequence[Variable]) -> dict[str, Any]:
    """Variables as plain data."""
    return {v.name: "bool" if v.is_boolean else list(v.values) for v in variables}


def variables_from(data: dict[str, Any]) -> list[Variable]:
    """The inverse of `variables_data`."""
    return [Variable(name, bool if domain == "bool" else domain) for name, domain in data.items()]


def steps_data(last: HistoryStep) -> list[dict[str, Any]]:
    """All steps up to `last`, with formulas as text."""
    stretches: list[list[HistoryStep]] = []
    for step in last.lineage():
        if step.restarts:
            stretches.append([])
        stretches[-1].append(step)
    return [record for steps in stretches for record in _Writer(steps).records()]


def steps_from(records: list[dict[str, Any]]) -> HistoryStep:
    """The inverse of `steps_data`. Data of another shape raises one of Python's own errors."""
    last: HistoryStep | None = None
    declared: dict[str, Variable] = {}
    definitions: dict[str, Formula] = {}
    for record in records:
        added = variables_from(record.get("variables", {}))
        restarts = last is None or record.get("restarts") is True
        if restarts:
            declared, definitions = {}, {}
        for variable in added:
            declare(declared, variable)
        builder = FormulaBuilder(declared, definitions)
        for name, entry in record.get("relations", {}).items():
            scope, cells = _table(entry, declared)
            definitions[name] = Relation(scope, cells != 0)
        for name, text in record.get("let", {}).items():
            definitions[name] = _formula(text, builder)
        arguments = tuple(parse_text(_typed(text, str), builder) for text in record.get("by", []))
        options = {k: _option(v) for k, v in record.get("options", {}).items()}
        edits = tuple(_edit(builder, *edit) for edit in record["edits"])
        action = _typed(record["action"], str)
        origin = _typed(record.get("origin", ""), str) or None
        reasons = tuple(
            (_typed(t, str), _formula(f, builder)) for t, f in record.get("reasons", [])
        )
        sorts = Signature((), record.get("sorts", {})).sorts
        last = HistoryStep(
            last, tuple(added), action, edits, arguments, options, restarts, origin, reasons, sorts
        )
    if last is None:
        raise ValueError("no step")
    return last


def _option(value: Any) -> Any:
    return tuple(_typed(x, int) for x in value) if type(value) is list else _typed(value, str, int)


def _edit(builder: FormulaBuilder, primitive: Any, term: Any, amount: int) -> Edit:
    if primitive not in get_args(Primitive) or (primitive == "scale" and amount <= 0):
        raise ValueError(primitive)
    if primitive == "shift" and isinstance(term, dict):
        return Edit("shift", CostTable(*_table(term, builder.variables)), _typed(amount, int))
    return Edit(primitive, _formula(term, builder), _typed(amount, int))


def _table_data(variables: Sequence[Variable], cells: "NDArray[Any]") -> dict[str, Any]:
    return {"over": [v.name for v in variables], "cells": (cells.ravel() + 0).tolist()}


def _table(
    data: dict[str, Any], declared: Mapping[str, Variable]
) -> tuple[list[Variable], "NDArray[Any]"]:
    from ocflogic.ranking.tables import natural_array  # loads numpy

    variables = [declared_variable(declared, name) for name in data["over"]]
    if len(set(variables)) < len(variables) or min(_typed(c, int) for c in data["cells"]) < 0:
        raise ValueError(data)
    return variables, natural_array(data["cells"]).reshape([len(v.values) for v in variables])


def _formula(text: str, builder: FormulaBuilder) -> Formula:
    formula = parse_text(_typed(text, str), builder)
    if not isinstance(formula, Formula):
        raise TypeError(formula)
    return formula


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError(type(value))
    return value


class _Writer:
    """Writes the steps from one restart to the next, naming the parts that formulas share."""

    def __init__(self, steps: list[HistoryStep]) -> None:
        self._steps = steps
        roots = [formula for step in steps for formula in _formulas(step)]
        self._uses = Counter(roots)
        self._uses.update(arg for node in subformulas(roots) for arg in node.args)
        self._lengths: dict[Formula, int] = {}
        self._names: dict[Formula, str] = {}
        self._prefix = "_"
        while any(v.name.startswith(self._prefix) for step in steps for v in step.variables):
            self._prefix += "_"

    def records(self) -> Iterator[dict[str, Any]]:
        for step in self._steps:
            optional = {
                "restarts": step.restarts,
                "sorts": {name: list(values) for name, values in step.sorts.items()},
                "variables": variables_data(step.variables),
                "relations": self._relations(step),
                "let": self._definitions(step),
                "by": list(map(self._text, step.arguments)),
                "options": {k: list(v) if type(v) is tuple else v for k, v in step.options.items()},
                "origin": step.origin,
                "reasons": [[text, self._text(formula)] for text, formula in step.reasons],
            }
            yield {
                "action": step.action,
                **{key: value for key, value in optional.items() if value},
                "edits": [[e.primitive, self._term(e.term), e.amount] for e in step.edits],
            }

    def _term(self, term: CostTerm) -> str | dict[str, Any]:
        if isinstance(term, CostTable):
            return _table_data(term.variables, term.costs)
        return self._text(term)

    def _relations(self, step: HistoryStep) -> dict[str, Any]:
        return {
            self._name(node): _table_data(node.variables, node.allowed)
            for node in subformulas(_formulas(step), self._lengths)
            if isinstance(node, Relation)
        }

    def _name(self, node: Formula) -> str:
        self._names[node], self._lengths[node] = f"{self._prefix}{len(self._names) + 1}", 1
        return self._names[node]

    def _definitions(self, step: HistoryStep) -> dict[str, str]:
        definitions: dict[str, str] = {}
        lengths = self._lengths

        def define(node: Formula) -> None:
            text = self._text(node)
            definitions[self._name(node)] = text

        for node in subformulas(_formulas(step), lengths):
            own = len(node.indices) if node.kind is ATOM else 1
            lengths[node] = own + sum(lengths[arg] for arg in node.args)
            if lengths[node] > _LONG:
                for arg in node.args:
                    if lengths[arg] > _SHORT:
                        define(arg)
            if lengths[node] > (_SHORT if self._uses[node] > 1 else _LONG):
                define(node)
        return definitions

    def _text(self, query: Formula | Conditional) -> str:
        if isinstance(query, Conditional):
            return f"({self._text(query.consequent)} | {self._text(query.antecedent)})"
        text = "".join(pieces(query, names=self._names))
        if len(text) > limits.WORDS:
            formula_grammar().words(text)  # refuse now what could not be read back
        return text


def _formulas(step: HistoryStep) -> Iterator[Formula]:
    for query in step.arguments:
        yield from [query] if isinstance(query, Formula) else [query.consequent, query.antecedent]
    yield from (edit.term for edit in step.edits if isinstance(edit.term, Formula))
    yield from (formula for _, formula in step.reasons)
