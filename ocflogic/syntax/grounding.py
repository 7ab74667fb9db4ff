"""Writing out `for`, `forall` and `exists`: building a formula once for each binding of indices.

A `for` comes after the text that it repeats, so such text cannot be built while it is parsed. It
is parsed into a tree of put-off calls to the builder, and the tree is then run for each binding.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, cast

from ocflogic.logic.formula import FALSE, TRUE
from ocflogic.logic.names import word
from ocflogic.logic.variable import Value
from ocflogic.support import limits
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.syntax.driver import BadWord, Builder, FailedAt, Tree

_BINDING_WORDS = frozenset({"for", "forall", "exists", "∀", "∃"})


class Members(NamedTuple):
    """The values of a set. One that is not `spelled` out comes from a sort or from arithmetic."""

    values: Sequence[Value]
    spelled: bool


class _Call(NamedTuple):
    """A step of a tree in postfix order. It takes `operands` from the stack, after `given` ones."""

    function: Callable[..., Any] | None  # none if the step only puts `given` on the stack
    given: Sequence[Any]
    operands: int
    end: int


class GroundingBuilder(Builder):
    """A builder whose `binding_rules` get their parts as trees, and run them under `bindings`.

    Each such rule has one part, `loops` or `quantifier`, that lists binders and guards.
    """

    binding_rules: ClassVar[frozenset[str]] = frozenset()

    def __init__(self) -> None:
        self.bound: dict[str, Value] = {}  # the value of each index

    def defers(self, words: Sequence[str]) -> bool:
        return not _BINDING_WORDS.isdisjoint(words)

    def evaluate(self, tree: Tree) -> Any:
        self.ranges: dict[str, Sequence[Value]] = {}  # all that each index runs through
        self._programs: dict[int, list[_Call]] = {}
        self._symbols_left = limits.GROUND_SYMBOLS
        try:
            if max(self._estimate(tree, end, 0) for end in (0, -1)) > limits.GROUND_SYMBOLS:
                raise FailedAt(_too_large(), 1)
            return self.run(tree)
        finally:
            self._programs, self.bound, self.ranges = {}, {}, {}

    def run(self, tree: Tree | str) -> Any:
        """The value of a tree under the present binding."""
        if isinstance(tree, str):
            return tree
        program = self._program(tree)
        stack: list[Any] = []
        end = tree.end
        try:
            self._spend(len(program))
            for function, given, operands, end in program:  # noqa: B007
                if function is None:
                    stack += given
                elif operands:
                    stack[-operands:] = [function(*stack[-operands:])]
                else:
                    stack.append(function(*given))
        except OcfError as error:
            if self.bound:
                error.cause += f" (where {self.binding_text()})"
            raise FailedAt(error, end) from None
        return stack[0]

    def bindings(self, loops: Tree) -> Iterator[None]:
        """Put each binding in force in turn that the binders give and the guards allow."""
        return self._bindings([part for part in loops.parts if isinstance(part, Tree)])

    def binding_text(self) -> str:
        """The present binding, such as `X = tweety, T = 3`."""
        return ", ".join([f"{name} = {word(value)}" for name, value in self.bound.items()])

    def _bindings(self, clauses: Sequence[Tree]) -> Iterator[None]:
        if not clauses:
            yield
            return
        clause, rest = clauses[0], clauses[1:]
        if clause.method == "guard":
            if self._passes(clause.parts[0], clause):
                yield from self._bindings(rest)
            return
        names, values = self._binder(clause)
        tests: list[list[Tree]] = [[] for _ in names]
        if len(names) > 1 and rest and rest[0].method == "guard":
            clause, rest = rest[0], rest[1:]
            tests = self._early_tests(names, clause)

        def from_index(place: int) -> Iterator[None]:
            for value in values:
                check_deadline()
                self.bound[names[place]] = value
                if tests[place] and not all(self._passes(test, clause) for test in tests[place]):
                    continue
                if place + 1 < len(names):
                    yield from from_index(place + 1)
                elif rest:
                    yield from self._bindings(rest)
                else:
                    yield
            self.bound.pop(names[place], None)

        yield from from_index(0)
        self._unbind(names)

    def _early_tests(self, names: Sequence[str], guard: Tree) -> list[list[Tree]]:
        """For each index, the conjuncts of a guard that can be tested as soon as it is bound."""
        (condition,) = cast("list[Tree]", guard.parts)
        conjuncts = condition.parts if condition.method == "conjunction" else [condition]
        tests: list[list[Tree]] = [[] for _ in names]
        place = 0  # never goes back, since one conjunct may keep the next from a bad index
        for test in cast("list[Tree]", conjuncts):
            words = [part for call in self._program(test) for part in call.given]
            is_plain = all(isinstance(word, str) for word in words)
            place = max([place, *(i for i, n in enumerate(names) if not is_plain or n in words)])
            tests[place].append(test)
        return tests

    def _passes(self, test: Tree | str, guard: Tree) -> bool:
        truth = self.run(test)
        if truth is not TRUE and truth is not FALSE:
            cause = "'if' can only test indices; for a condition on variables use '->' or 'and'"
            raise FailedAt(BadWord(cause, "if"), guard.end)
        return truth is TRUE

    def _binder(self, binder: Tree) -> tuple[list[str], Sequence[Value]]:
        names = cast("list[str]", binder.parts[:-1])
        values: Sequence[Value] = self.run(binder.parts[-1]).values
        for name in names:
            if name in self.ranges:
                cause = f"the index '{name}' is bound already; choose another name"
                raise FailedAt(BadWord(cause, name), binder.end)
            self.ranges[name] = values
        return names, values

    def _unbind(self, names: Sequence[str]) -> None:
        for name in names:
            self.bound.pop(name, None)
            del self.ranges[name]

    def _program(self, tree: Tree) -> list[_Call]:
        if (known := self._programs.get(id(tree))) is not None:
            return known
        program: list[_Call] = []
        stack: list[Tree | str] = [tree]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                program.append(_Call(None, [node], 0, 0))
                continue
            function = getattr(self, node.method)
            if node.method in self.binding_rules or all(type(part) is str for part in node.parts):
                program.append(_Call(function, node.parts, 0, node.end))
            else:
                program.append(_Call(function, (), len(node.parts), node.end))
                stack += node.parts
        self._programs[id(tree)] = program = program[::-1]
        return program

    def _estimate(self, tree: Tree, end: int, depth: int) -> int:
        """The steps that a tree takes if no guard leaves anything out.

        A range may depend on outer indices, which are all taken at one `end` of their own ranges.
        """
        steps = 0
        for call in self._program(tree):
            parts = [part for part in call.given if isinstance(part, Tree)]
            if not parts:
                steps += 1
                continue
            (loops,) = (part for part in parts if part.method in ("loops", "quantifier"))
            clauses = [part for part in loops.parts if isinstance(part, Tree)]
            inner = depth + sum(max(1, len(clause.parts) - 1) for clause in clauses)
            if inner > limits.BINDERS:
                cause = f"'for', 'forall' and 'exists' are nested more than {limits.BINDERS} deep"
                raise FailedAt(TooLarge(f"{cause}, the limit"), loops.end)
            bodies = [part for part in parts if part is not loops]
            times, bound, guarded = 1, [], False
            for clause in clauses:
                if clause.method == "guard":
                    bodies += [part for part in clause.parts if isinstance(part, Tree)]
                    guarded = True
                elif times:
                    try:
                        names, values = self._binder(clause)
                    except FailedAt:
                        if not (guarded or depth):  # else a guard may keep us from this binding
                            raise
                        break
                    bound += names
                    times *= len(values) ** len(names)
                    self.bound.update({name: values[end] for name in names if values})
            steps += times and times * (1 + sum(self._estimate(b, end, inner) for b in bodies))
            self._unbind(bound)
        return steps

    def _spend(self, steps: int) -> None:
        """Count the steps, since ranges that depend on each other can fool the estimate."""
        self._symbols_left -= steps
        if self._symbols_left < 0:
            raise _too_large()


def _too_large() -> TooLarge:
    return TooLarge(
        f"written out for every index, this has more than {limits.GROUND_SYMBOLS:,} names and "
        "symbols, the limit"
    )
