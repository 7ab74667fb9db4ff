"""A ranking's steps as plain data, for files and for other processes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import ATOM, Formula, subformulas
from ocflogic.logic.signature import declare
from ocflogic.logic.variable import Variable
from ocflogic.ranking.history import SHIFTS, Edit, HistoryStep
from ocflogic.support import limits
from ocflogic.syntax.parsing import FormulaBuilder, formula_grammar, parse_text
from ocflogic.syntax.printing import pieces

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
        for name, text in record.get("let", {}).items():
            definitions[name] = _formula(text, builder)
        arguments = [parse_text(_typed(text, str), builder) for text in record.get("by", [])]
        options = {k: _typed(v, str, int) for k, v in record.get("options", {}).items()}
        edits = [_edit(builder, *edit) for edit in record["edits"]]
        action = _typed(record["action"], str)
        last = HistoryStep(last, added, action, edits, arguments, options, restarts)
    if last is None:
        raise ValueError("no step")
    return last


def _edit(builder: FormulaBuilder, primitive: Any, text: str, amount: int) -> Edit:
    if primitive not in ("include", "restrict", *SHIFTS) and not (
        primitive == "scale" and amount > 0
    ):
        raise ValueError(primitive)
    return Edit(primitive, _formula(text, builder), _typed(amount, int))


def _formula(text: str, builder: FormulaBuilder) -> Formula:
    formula: Formula = _typed(parse_text(_typed(text, str), builder), Formula)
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
                "variables": variables_data(step.variables),
                "let": self._definitions(step),
                "by": list(map(self._text, step.arguments)),
                "options": dict(step.options),
            }
            yield {
                "action": step.action,
                **{key: value for key, value in optional.items() if value},
                "edits": [[e.primitive, self._text(e.worlds), e.amount] for e in step.edits],
            }

    def _definitions(self, step: HistoryStep) -> dict[str, str]:
        definitions: dict[str, str] = {}
        lengths = self._lengths

        def define(node: Formula) -> None:
            name = f"{self._prefix}{len(self._names) + 1}"
            definitions[name] = self._text(node)
            self._names[node], lengths[node] = name, 1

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
    yield from (edit.worlds for edit in step.edits)
