"""From the rules of `grammar/formula.lark` to formulas."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from ocflogic.logic.comparison import comparison, same
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.expression import Operand, as_expression
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    atom,
    conjunction,
    disjunction,
    equivalence,
    exclusion,
    implication,
    negation,
)
from ocflogic.logic.names import RESERVED, word
from ocflogic.logic.variable import Value, Variable, canonical, value_text
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.driver import BadWord, Tree, load_grammar
from ocflogic.syntax.grounding import Members
from ocflogic.syntax.guesses import BAR_HINT, syntax_hint
from ocflogic.syntax.term_builder import Bracketed, Part, TermBuilder, is_number, unquote
from ocflogic.text import shorten

_BINARY = ("AND", "COMMA", "OR", "XOR", "IMPLIES", "IFF")
_PLAIN_SIGNS = {"≤": "<=", "≥": ">="}


class FormulaBuilder(TermBuilder):
    """Builds formulas over declared variables, sorts and `definitions`."""

    reserved = RESERVED
    binding_rules = frozenset({"quantified", "generated"})
    disjunction_sign = "or"
    descriptions: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(_BINARY, "a connective"),
        **dict.fromkeys(["NAME", "QUOTED"], "a name"),
        **dict.fromkeys(["EQUALS", "DIFFERS", "ORDER"], "a comparison"),
        **dict.fromkeys(["PLUS", "MINUS", "STAR", "VBAR"], ""),
        "COMMA": "','",
        "NUMBER": "a number",
        "IN": "'in'",
    }

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if words[index] == "|":
            return BAR_HINT.format(self.disjunction_sign), index
        before, found = words[:index], load_grammar("formula", "query").kind(words[index])
        after_conditional = "|" in before and before.count("(") == before.count(")")
        if after_conditional and before[-1] == ")" and found in _BINARY:
            return BAR_HINT.format(self.disjunction_sign), before.index("|")
        return syntax_hint(words, index)

    conditional = Conditional
    equivalence = staticmethod(equivalence)
    exclusion = staticmethod(exclusion)
    implication = staticmethod(implication)
    negation = staticmethod(negation)

    def conjunction(self, *parts: Formula) -> Formula:
        return conjunction(parts)

    def disjunction(self, *parts: Formula) -> Formula:
        return disjunction(parts)

    def quantified(self, quantifier: Tree, body: Tree) -> Formula:
        join = conjunction if quantifier.parts[0] in ("forall", "∀") else disjunction
        return join([self.run(body) for _ in self.bindings(quantifier)])

    def true(self) -> Formula:
        return TRUE

    def false(self) -> Formula:
        return FALSE

    def name(self, token: str) -> Formula:
        if self.definitions and (defined := self.definition(token)) is not None:
            if isinstance(defined, Formula):
                return defined
            cause = f"'{shorten(token)}' is a term, not a formula; compare it with something"
        else:
            variable = self.variable(token)
            if variable.is_boolean:
                return atom(variable)
            example = shorten(f"{token} = {word(variable.values[0])}")
            cause = f"'{shorten(token)}' is not Boolean; give it a value, as in {example}"
        raise BadWord(cause, token, token.partition("(")[0])

    def equal(self, left: Part, right: Part, sign: str = "=") -> Formula:
        """`left = right`. On the right, a word is a value if the variable on the left has it."""
        if (variable := self._as_variable(left)) is not None:
            if type(right) is str and right[0] != '"' and right not in self.bound:  # the usual case
                position = variable.value_set.positions.get(right)
                if position is not None:
                    equal = atom(variable, (position,))
                    return equal if sign == "=" else negation(equal)
            return self._variable_equals(variable, right, sign)
        texts = [part for part in (left, right) if type(self._bound_value(part)) in (str, bool)]
        if not texts:
            return self.ordered(left, sign, right)
        index, other = str(texts[0]), right if texts[0] is left else left
        if not self._is_value(other) and (variable := self._as_variable(other)):
            return self._variable_equals(variable, index, sign)
        alike = value_text(self.bound[index]) == self._value_beside(index, other)
        return TRUE if alike == (sign == "=") else FALSE

    def unequal(self, left: Part, right: Part) -> Formula:
        return self.equal(left, right, "!=")

    def ordered(self, left: Part, sign: str, right: Part) -> Formula:
        one, other = self._side(left, sign), self._side(right, sign)
        return comparison(one, _PLAIN_SIGNS.get(sign, sign), other)

    def one_of(self, left: Part, members: Members) -> Formula:
        if (variable := self._as_variable(left)) is not None:
            positions = list(map(variable.find, members.values))
            found = [position for position in positions if position is not None]
            is_empty_by_type = not found and positions and not isinstance(members.values[0], int)
            if len(found) < len(positions) and (members.spelled or is_empty_by_type):
                raise _no_value(variable, word(members.values[positions.index(None)]))
            return atom(variable, found)
        if (value := self._bound_value(left)) is not None:
            return TRUE if value in members.values else FALSE
        term, values = self._side(left, "in"), members.values
        if isinstance(values, range):
            return comparison(term, ">=", values.start) & comparison(term, "<", values.stop)
        return disjunction([comparison(term, "=", self.numeric(word(value))) for value in values])

    def none_of(self, left: Part, members: Members) -> Formula:
        return negation(self.one_of(left, members))

    def _side(self, part: Part, sign: str) -> Operand:
        operand = self.numeric(part)
        if not isinstance(operand, int) and as_expression(operand).has_loose_formula():
            raise BadWord(
                "a formula counts as a number only inside sum(), as in sum(a, b) <= 1; "
                "between formulas write '->' or '<->'",
                sign,
            )
        return operand

    def _bound_value(self, part: Part) -> Value | None:
        return self.bound.get(part) if isinstance(part, str) else None

    def _as_variable(self, part: Part) -> Variable | None:
        """The variable that a part stands for, or `None` if it is a number, an index or a term."""
        if not isinstance(part, str) or part in self.bound:
            return part if isinstance(part, Variable) else None
        if part[0].isalpha() and (variable := self.variables.get(part)) is not None:
            return variable
        if is_number(part):
            return None
        if (defined := self.definition(part)) is not None:
            return defined if isinstance(defined, Variable) else None
        if part.isupper() and canonical(unquote(part)) not in self.variables:
            self.numeric(part)  # which says that it may be an index that is not bound
        return self.variable(part)

    def _variable_equals(self, variable: Variable, right: Part, sign: str) -> Formula:
        if not isinstance(right, str):
            return comparison(variable, sign, self._side(right, sign))
        if right in self.bound:
            position = variable.find(self.bound[right])
            if position is None and not _may_have(variable, self.ranges[right]):
                cause = f"'{shorten(variable.name)}' has none of the values of '{right}'"
                raise BadWord(cause, right)
        elif (position := variable.position(unquote(right))) is None or type(right) is Bracketed:
            declared = not is_number(right) and canonical(unquote(right)) in self.variables
            if not declared and self.definition(right) is None:
                if "(" in right or type(right) is Bracketed:
                    raise self.undeclared(right)
                raise _no_value(variable, right)
            if (other := self._as_variable(right)) is not None:
                return same(variable, other, sign)
            return comparison(variable, sign, self._side(right, sign))
        equal = FALSE if position is None else atom(variable, (position,))
        return equal if sign == "=" else negation(equal)

    def _is_value(self, part: Part) -> bool:
        """Whether a part is something that an index with text values can be compared with."""
        if not isinstance(part, str):
            return False
        return part in self.bound or not ("(" in part or canonical(unquote(part)) in self.variables)

    def _value_beside(self, index: str, part: Part) -> str:
        """The spelling of such a value. It must be a known one, or a typo would pass unnoticed."""
        if not isinstance(part, str):
            raise BadWord(f"'{index}' is no integer, and cannot be compared with a term", index)
        if part in self.bound:
            return value_text(self.bound[part])
        text = unquote(part)
        for values in (self.ranges[index], *self.sorts.values()):
            if text in values or text in map(value_text, values):
                return text
        choices = map(value_text, self.ranges[index])
        raise BadWord(unknown(f"'{index}' never has the value", text, choices), part)


def _may_have(variable: Variable, values: Sequence[Value]) -> bool:
    """Whether it makes sense to compare a variable with an index that has these values."""
    if variable.is_integer and type(values[0]) is int:
        return True
    return any(variable.find(value) is not None for value in values)


def _no_value(variable: Variable, token: str) -> OcfError:
    what = f"'{shorten(variable.name)}' has no value"
    cause = unknown(what, unquote(token), variable.value_set.positions)
    if token.isupper() and "did you mean" not in cause:
        cause += f"; if '{token}' is an index, bind it with 'for {token} in ...'"
    return BadWord(cause, token)
