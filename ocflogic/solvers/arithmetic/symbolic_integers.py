"""Running plain Python on unknown natural numbers, once for each way that its comparisons can go.

A `Linear` is a constant plus multiples of unknowns. Comparing two of them gives an ordinary
`bool`, so `if`, `min` and `or` work as ever. Where both answers are possible, `Paths` gives one,
and later runs the code again with the other. The answers of one run are its *path*: inequalities
that hold for exactly those values of the unknowns on which the code goes this way.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NoReturn, TypeAlias, TypeVar

from ocflogic.support.deadline import check_deadline
from ocflogic.text import integer_text

# A constant and then each unknown's coefficient. As an inequality, it says that their sum is ≥ 0.
Form: TypeAlias = tuple[int, ...]
Path: TypeAlias = tuple[Form, ...]
T = TypeVar("T")

_LONGEST_PATH, _MOST_PATHS, _Z3_STEPS = 80, 5000, 2_000_000


class Unsupported(Exception):
    """The code needs the value of an unknown, or has too many paths."""


class Linear:
    """An integer that depends on unknowns. It can be added, scaled and compared, also with ∞."""

    __slots__ = ("_paths", "form")

    def __init__(self, paths: "Paths", form: Form) -> None:
        self._paths, self.form = paths, form

    def __add__(self, other: "Linear | float") -> "Linear | float":
        if isinstance(other, float) and math.isinf(other):
            return other
        pairs = zip_longest(self.form, _form(other), fillvalue=0)
        return Linear(self._paths, tuple([mine + theirs for mine, theirs in pairs]))

    def __mul__(self, factor: int) -> "Linear":
        if not isinstance(factor, int):
            raise Unsupported("a product that is not linear")
        return Linear(self._paths, tuple([factor * number for number in self.form]))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Linear":
        return self * -1

    def __abs__(self) -> "Linear":
        return self if self >= 0 else -self

    def __sub__(self, other: "Linear | float") -> "Linear | float":
        return self + -other

    def __rsub__(self, other: float) -> "Linear | float":
        return -self + other

    def __ge__(self, other: "Linear | float") -> bool:
        return self._is_natural(self - other)

    def __le__(self, other: "Linear | float") -> bool:
        return self._is_natural(-self + other)

    def __gt__(self, other: "Linear | float") -> bool:
        return not self <= other

    def __lt__(self, other: "Linear | float") -> bool:
        return not self >= other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear | int | float) and self >= other and self <= other

    def __bool__(self) -> bool:
        return self != 0

    def _needs_value(self, *_: object) -> NoReturn:
        raise Unsupported("the value of an unknown")

    __hash__ = __index__ = __str__ = __repr__ = _needs_value

    def _is_natural(self, number: "Linear | float") -> bool:
        return self._paths.decide(number.form) if isinstance(number, Linear) else number >= 0


@dataclass
class _Run:
    """One run: the `answers` that it must repeat or has given, and the path that they make."""

    answers: list[bool]
    path: dict[Form, None]
    untried: list[list[bool]]
    feasible_only: bool
    asked: int = 0


class Paths:
    """The unknowns, and a z3 context of its own that decides inequalities between them."""

    def __init__(self) -> None:
        import z3

        self._context, self._evaluate = z3.Context(), z3.Z3_eval_smtlib2_string
        self._evaluate(
            self._context.ref(), f"(set-option :reproducible-resource-limit {_Z3_STEPS})"
        )
        self._declared = 0
        self._verdicts: dict[Path, bool] = {}
        self._run = _Run([], {}, [], True)

    def constant(self, value: int) -> Linear:
        """A known integer."""
        return Linear(self, (value,))

    def unknown(self, number: int) -> Linear:
        """The natural number that is counted as `number`, from 1."""
        while self._declared < number:
            self._declared += 1
            name = f"x{self._declared}"
            self._evaluate(self._context.ref(), f"(declare-const {name} Int)(assert (>= {name} 0))")
        return Linear(self, (0,) * number + (1,))

    def explore(
        self, code: Callable[[], T], start: Path = (), feasible_only: bool = True
    ) -> Iterator[tuple[T, Path]]:
        """Each result of `code` with its path, which continues the one at the `start`.

        Without `feasible_only`, z3 is not asked at each comparison. That is far quicker, but some
        paths then contradict themselves.
        """
        untried = [list[bool]()]
        for _ in range(_MOST_PATHS):
            check_deadline()
            run = self._run = _Run(untried.pop(), dict.fromkeys(start), untried, feasible_only)
            result = code()
            if run.asked > _LONGEST_PATH:
                break
            yield result, tuple(run.path)
            if not untried:
                return
        raise Unsupported("too many paths")

    def decide(self, form: Form) -> bool:
        """Whether an inequality holds on the current path, which this may extend."""
        if min(form) >= 0:
            return True
        opposite = (-form[0] - 1, *[-number for number in form[1:]])
        run = self._run
        if min(opposite) >= 0 or opposite in run.path:
            return False
        if form in run.path:
            return True
        if run.asked == len(run.answers):
            can_hold = not run.feasible_only or self._feasible((*run.path, form))
            if can_hold and (not run.feasible_only or self._feasible((*run.path, opposite))):
                run.untried.append([*run.answers, False])
            run.answers.append(can_hold)
        answer = run.answers[run.asked]
        run.asked += 1
        if run.asked > _LONGEST_PATH:
            raise Unsupported("too long a path")
        run.path[form if answer else opposite] = None
        return answer

    def _feasible(self, path: Path) -> bool:
        if path not in self._verdicts:
            at_zero = all(form[0] >= 0 for form in path)
            self._verdicts[path] = at_zero or self.possible([path])
        return self._verdicts[path]

    def possible(self, paths: Iterable[Path], given: Iterable[Form] = ()) -> bool:
        """Whether some values of the unknowns follow one of the paths, and meet what is `given`."""
        check_deadline()
        claim = f"(and {_all(given)} (or false {' '.join(map(_all, paths))}))"
        verdict = self._evaluate(self._context.ref(), f"(push)(assert {claim})(check-sat)(pop)")
        if verdict.strip() not in ("sat", "unsat"):
            raise Unsupported("too hard a problem")
        return bool(verdict.strip() == "sat")

    def least(self, paths: Sequence[Path], numbers: Iterable[Linear]) -> list[int]:
        """On possible paths, the least value of each natural number, given the earlier ones."""
        values: list[int] = []
        given: list[Form] = []

        def at_most(number: Linear, bound: int) -> Form:
            return _form(bound - number)

        for number in numbers:
            low, high = 0, 0
            while not self.possible(paths, [*given, at_most(number, high)]):
                low, high = high + 1, 2 * high + 1
            while low < high:
                middle = (low + high) // 2
                reached = self.possible(paths, [*given, at_most(number, middle)])
                low, high = (low, middle) if reached else (middle + 1, high)
            values.append(low)
            given.append(at_most(number, low))
        return values


def rivals(numbers: Iterable[T], greatest: bool = False) -> list[T]:
    """The numbers that may be the least, or the greatest: those that no neighbour plainly beats.

    Taking `min` or `max` of these alone saves most paths if the numbers come in ascending runs.
    """
    kept: list[T] = []
    for number in list(numbers)[:: -1 if greatest else 1]:
        last = kept[-1] if kept else None
        if not (
            isinstance(last, Linear)
            and isinstance(number, Linear)
            and min(_form(last - number if greatest else number - last)) >= 0
        ):
            kept.append(number)
    return kept


def _form(number: object) -> Form:
    if isinstance(number, Linear):
        return number.form
    if not isinstance(number, int):
        raise Unsupported("a number that is not whole")
    return (number,)


def _all(forms: Iterable[Form]) -> str:
    return f"(and true {' '.join(map(_inequality, forms))})"


def _inequality(form: Form) -> str:
    sides: tuple[list[str], list[str]] = [], []
    for unknown, factor in enumerate(form):
        if factor:
            size = integer_text(abs(factor))
            sides[factor < 0].append(f"(* {size} x{unknown})" if unknown else size)
    return f"(>= (+ 0 {' '.join(sides[0])}) (+ 0 {' '.join(sides[1])}))"
