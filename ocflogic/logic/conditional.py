"""Conditionals, written (B | A): if A, then usually B."""

from typing import Any, NoReturn

from ocflogic.logic.formula import TRUE, Formula, conjunction, negation
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError
from ocflogic.syntax.printing import formula_html, preview


class Conditional:
    """The conditional (consequent | antecedent)."""

    __slots__ = ("antecedent", "consequent")

    def __init__(self, consequent: Formula, antecedent: Formula = TRUE) -> None:
        if not (isinstance(consequent, Formula) and isinstance(antecedent, Formula)):
            raise OcfError("a conditional is made of two formulas; get them from parse()")
        self.consequent = consequent
        self.antecedent = antecedent

    @property
    def verified(self) -> Formula:
        """AB."""
        return conjunction((self.antecedent, self.consequent))

    @property
    def falsified(self) -> Formula:
        """A¬B."""
        return conjunction((self.antecedent, negation(self.consequent)))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that occur."""
        return tuple(dict.fromkeys(self.consequent.variables + self.antecedent.variables))

    def to_sympy(self) -> NoReturn:
        """Refuse: only the two halves are formulas."""
        raise OcfError("a conditional is no formula; convert its antecedent and consequent")

    to_bdd = to_sympy

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Conditional)
            and self.consequent is other.consequent
            and self.antecedent is other.antecedent
        )

    def __hash__(self) -> int:
        return hash((self.consequent, self.antecedent))

    def __reduce__(self) -> tuple[Any, ...]:
        return Conditional, (self.consequent, self.antecedent)

    def __str__(self) -> str:
        return f"({self.consequent} | {self.antecedent})"

    def __repr__(self) -> str:
        return f"Conditional({f'({preview(self.consequent)} | {preview(self.antecedent)})'!r})"

    def _repr_html_(self) -> str:
        return f"({formula_html(self.consequent)} | {formula_html(self.antecedent)})"
