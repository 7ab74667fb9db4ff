"""Cost tables: a cost for each combination of a few variables' values."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ocflogic.logic.formula import Formula, Relation
from ocflogic.logic.variable import Variable

if TYPE_CHECKING:
    from numpy.typing import NDArray


class CostTable:
    """Natural numbers in an array with one axis for each variable.

    A formula is the special case whose costs are 1 where it holds and 0 elsewhere. The array has
    int64 entries, or Python's own integers if they need more room, and it never changes.
    """

    __slots__ = ("__weakref__", "costs", "height", "size", "variables")

    def __init__(self, variables: Sequence[Variable], costs: "NDArray[Any]") -> None:
        costs.flags.writeable = False
        self.variables, self.costs, self.size = tuple(variables), costs, costs.size
        self.height = int(costs.item(costs.argmax()))

    def __invert__(self) -> "CostTable":
        """How far each cost lies below the greatest."""
        return CostTable(self.variables, self.height - self.costs)

    def levels(self) -> Iterator[tuple[Formula, int]]:
        """Each positive cost with the formula for the cells that have it."""
        for cost in sorted(set(self.costs.ravel().tolist()) - {0}):
            yield Relation(self.variables, self.costs == cost), cost


# What a ranking adds up, each with a weight.
CostTerm: TypeAlias = Formula | CostTable


def height(term: CostTerm) -> int:
    """The most that a term of weight 1 adds to a rank."""
    return term.height if isinstance(term, CostTable) else 1


def as_formulas(terms: Iterable[tuple[CostTerm, int]]) -> Iterator[tuple[Formula, int]]:
    """Weighted formulas with the same sum as weighted terms."""
    for term, weight in terms:
        if isinstance(term, CostTable):
            yield from ((cells, cost * weight) for cells, cost in term.levels())
        else:
            yield term, weight


class Array(Protocol):
    """A numpy array, or anything that turns into one."""

    def __array__(self) -> object: ...


# Costs as users write them.
Costs: TypeAlias = "int | float | Array | Sequence[Costs]"
