"""From the words of names, indices, sets and arithmetic to values and integer terms."""

from collections.abc import Mapping
from itertools import chain
from typing import TypeAlias

from ocflogic.logic.expression import Operand, added, product
from ocflogic.logic.formula import atom
from ocflogic.logic.names import index_word, is_integer_text, quoted, split_name
from ocflogic.logic.signature import NO_SORTS
from ocflogic.logic.undeclared import undeclared
from ocflogic.logic.variable import Sorts, Value, Variable, canonical
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.support.integers import read_integer
from ocflogic.syntax.driver import BadWord, Tree
from ocflogic.syntax.grounding import GroundingBuilder, Members
from ocflogic.syntax.guesses import function_hint
from ocflogic.text import shorten

# A word stays text until its place shows whether it is a variable, a value, an index or a number.
Part: TypeAlias = str | Operand


class Bracketed(str):
    """A name in parentheses, which is never read as a value."""

    __slots__ = ()


def unquote(token: str) -> str:
    """The name or value that a word stands for."""
    if not token.startswith('"'):
        return token
    import json

    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        raise BadWord("a backslash in quotes must be written \\\\", token) from None


def is_number(token: str) -> bool:
    """Whether a word is digits, with or without a minus sign."""
    digits = token.removeprefix("-")
    return digits.isdigit() and digits.isascii()


class TermBuilder(GroundingBuilder):
    """Builds terms over variables, sorts and `definitions`, which name terms or formulas."""

    def __init__(
        self,
        variables: Mapping[str, Variable],
        definitions: Mapping[str, Operand] = {},
        sorts: Sorts = NO_SORTS,
    ) -> None:
        super().__init__()
        self.variables, self.definitions, self.sorts = variables, definitions, sorts

    # Names

    bracketed = Bracketed

    def indexed(self, family: str, *indices: Part) -> str:
        """The name of an indexed variable, as a word."""
        spelled = ", ".join([index_word(self.index(index, family)) for index in indices])
        if family.startswith('"'):
            return quoted(f"{unquote(family)}({spelled})")
        return f"{family}({spelled})"

    def index(self, part: Part, family: str) -> Value:
        """The value of an index."""
        if isinstance(part, str):
            if part in self.bound:
                return self.bound[part]
            constant = self.definitions.get(part)
            return constant if isinstance(constant, int) else unquote(part)
        if isinstance(part, int):
            return part
        cause = "an index must be a value, or arithmetic on numbers and bound indices"
        raise BadWord(function_hint(family) or cause, family)

    def variable(self, token: str) -> Variable:
        """The declared variable that a word names."""
        found = self.variables.get(token) if token[0] != '"' else None
        if found is None and (found := self.variables.get(canonical(unquote(token)))) is None:
            raise self.undeclared(token)
        return found

    def undeclared(self, token: str) -> BadWord:
        """The error for a word that names nothing."""
        name = unquote(token)
        if token in self.bound:
            return BadWord(f"'{token}' is an index here, not a variable or formula", token)
        if canonical(name) in self.definitions:
            return BadWord(f"'{shorten(name)}' was defined by 'let' and is no variable", token)
        cause, index = undeclared(name, chain(self.variables, self.definitions), self.sorts)
        family = (split_name(name) or [name])[0]
        if cause.startswith("undeclared") and family != name:
            cause = function_hint(str(family)) or cause
        if index is None or index in map(index_word, self.bound.values()) or is_number(index):
            return BadWord(cause, token, str(family))
        if index in self.variables:
            cause = (
                f"'{index}' is a variable, and an index must be a value; "
                f"write exists X in ...: {index} = X and ..."
            )
        return BadWord(cause, index, str(family))

    def definition(self, token: str) -> Operand | None:
        """What `let` has named so, if anything."""
        return self.definitions.get(canonical(unquote(token))) if self.definitions else None

    # Arithmetic

    def operand(self, part: Part) -> Operand:
        """What a part of a term stands for."""
        if not isinstance(part, str):
            return part
        if part in self.bound:
            value = self.bound[part]
            if type(value) is not int:
                cause = f"'{part}' runs through values that are no integers, so it has no order"
                raise BadWord(f"{cause} and no arithmetic; use = or !=", part)
            return value
        if is_number(part):
            return read_integer(part)
        if (defined := self.definition(part)) is not None:
            return defined
        variable = self.variable(part)
        return atom(variable) if variable.is_boolean else variable

    def numeric(self, part: Part) -> Operand:
        """The same, where a variable must have integer values."""
        try:
            operand = self.operand(part)
        except BadWord as error:
            if isinstance(part, str) and part.isupper() and error.cause.startswith("undeclared"):
                raise BadWord(
                    f"'{part}' is neither declared nor bound; bind an index with 'for {part} in "
                    "...', forall or exists",
                    part,
                ) from None
            raise
        if isinstance(operand, Variable) and not operand.is_integer:
            try:
                return added([operand])
            except OcfError as error:
                raise BadWord(error.cause, str(part), str(part).partition("(")[0]) from None
        return operand

    def sign(self, token: str) -> str:
        return token

    def added(self, first: Part, *rest: Part) -> Operand:
        operands = [self.numeric(first)]
        for sign, part in zip(rest[::2], rest[1::2], strict=True):
            operand = self.numeric(part)
            operands.append(operand if sign == "+" else product(-1, operand))
        return added(operands)

    def times(self, left: Part, right: Part) -> Operand:
        factors = self.numeric(left), self.numeric(right)
        try:
            return product(*factors)
        except TooLarge:
            raise
        except OcfError as error:
            raise BadWord(error.cause, "*") from None

    def negative(self, part: Part) -> Part:
        if isinstance(part, str) and part.isdigit() and is_number(part):
            return f"-{part}"  # which may be the spelling of a value
        return product(-1, self.numeric(part))

    def total(self, keyword: str, *summands: Part | list[Part]) -> Operand:
        parts = chain.from_iterable(s if isinstance(s, list) else [s] for s in summands)
        return added(map(self.numeric, parts), is_listed=True)

    def generated(self, summand: Tree | str, loops: Tree) -> list[Operand]:
        return [self.numeric(self.run(summand)) for _ in self.bindings(loops)]

    # Sets

    def true_value(self) -> str:
        return "true"

    def false_value(self) -> str:
        return "false"

    def sort(self, token: str) -> Members:
        name = canonical(unquote(token))
        if name not in self.sorts:
            cause = unknown("undeclared sort", name, self.sorts)
            if name in ("int", "integer", "bool", "boolean"):
                cause += "; write a range such as {0..100}, or leave out 'in' for a Boolean"
            elif not self.sorts:
                cause += "; declare it, or list the values in braces"
            raise BadWord(cause, token)
        return Members(self.sorts[name], spelled=False)

    def values(self, *items: Part | Members) -> Members:
        if len(items) == 1 and isinstance(items[0], Members):
            return items[0]
        if len(items) == 2 and "true" in items and "false" in items:
            return Members([False, True], spelled=True)
        values: list[Value] = []
        spelled = True
        for item in items:
            if isinstance(item, Members):
                values += item.values
                spelled &= item.spelled
                _check_size(len(values))
            elif isinstance(item, str) and item not in self.bound:
                # A number only if it is spelled as one prints; so `007` stays text.
                values.append(read_integer(item) if is_integer_text(item) else unquote(item))
            elif isinstance(item, str | int):
                values.append(self.bound[item] if isinstance(item, str) else item)
                spelled = False
            else:
                raise OcfError("a set lists values, and cannot depend on variables")
        _check_size(len(values))
        return Members(values, spelled)

    def span(self, first: Part, last: Part) -> Members:
        low, high = self.numeric(first), self.numeric(last)
        if not (isinstance(low, int) and isinstance(high, int)):
            raise BadWord("the ends of a range must be numbers or bound indices", "..")
        spelled = all(isinstance(end, str) and is_number(end) for end in (first, last))
        if spelled and low > high:
            raise BadWord(f"the range {shorten(f'{first}..{last}')} is empty", str(first))
        _check_size(high - low + 1)
        return Members(range(low, high + 1), spelled)


def _check_size(count: int) -> None:
    if count > limits.DOMAIN_SIZE:
        raise TooLarge(f"a set has more than {limits.DOMAIN_SIZE:,} values, the limit")
