"""Conditionals, written (B | A): if A, then usually B."""

from typing import Any, NoReturn

from ocflogic.logic.formula import TRUE, Formula, conjunction, negation
from ocflogic.logic.frozen import Frozen, assign
from ocflogic.logic.services import services
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError


class Conditional(Frozen):
    """The conditional (consequent | antecedent). It cannot be changed.

    Args:
        consequent: B, what usually holds.
        antecedent: A, the case in which it does.

    Raises:
        OcfError: One of the two is no `Formula`.

    Examples:
        >>> from ocflogic import Signature
        >>> signature = Signature(["bird", "flies"])
        >>> rule = Conditional(signature.atom("flies"), signature.atom("bird"))
        >>> print(rule, "is broken by", rule.falsified)
        (flies | bird) is broken by bird and not flies
    """

    __slots__ = ("antecedent", "consequent")
    consequent: Formula
    antecedent: Formula

    def __init__(self, consequent: Formula, antecedent: Formula = TRUE) -> None:
        if not (isinstance(consequent, Formula) and isinstance(antecedent, Formula)):
            raise OcfError("a conditional is made of two formulas; get them from parse()")
        assign(self, "consequent", consequent)
        assign(self, "antecedent", antecedent)

    @property
    def verified(self) -> Formula:
        """AB: the worlds in which the conditional applies and is right."""
        return conjunction((self.antecedent, self.consequent))

    @property
    def falsified(self) -> Formula:
        """A¬B: the worlds in which the conditional applies and is wrong."""
        return conjunction((self.antecedent, negation(self.consequent)))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that occur."""
        return tuple(dict.fromkeys(self.consequent.variables + self.antecedent.variables))

    def to_sympy(self) -> NoReturn:
        """Refuse: only the two halves are formulas.

        Examples:
            >>> from ocflogic import parse
            >>> parse("(b | a)", ["a", "b"], Conditional).antecedent.to_sympy()
            a
        """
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
        text = f"({services.preview(self.consequent)} | {services.preview(self.antecedent)})"
        return f"Conditional({text!r})"

    def _repr_html_(self) -> str:
        return f"({services.html(self.consequent)} | {services.html(self.antecedent)})"
