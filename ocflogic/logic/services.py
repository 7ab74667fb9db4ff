"""What a formula can do only with help from modules that are built on formulas.

Terms, printing, sympy, BDDs and the SAT solver depend on formulas, so formulas cannot import them.
`ocflogic.wiring` fills in `services` when the package is imported.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dd.autoref import BDD, Function
    from sympy.logic.boolalg import Boolean

    from ocflogic.logic.expression import Expression
    from ocflogic.logic.formula import Formula
    from ocflogic.logic.terms import Term


class Services:
    """The functions behind the methods of `Formula` that need such a module."""

    text: Callable[["Formula"], str]
    preview: Callable[["Formula"], str]
    expression_preview: Callable[["Expression"], str]
    html: Callable[["Formula"], str]
    to_sympy: Callable[["Formula"], "Boolean"]
    to_bdd: Callable[["Formula", "BDD | None"], "Function"]
    satisfiable: Callable[["Formula"], bool]
    term: Callable[["Formula"], "Term"]


services = Services()
