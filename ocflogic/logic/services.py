"""What a formula can do only with help from the layers above logic.

Printing, sympy, BDDs and the SAT solver all depend on formulas, so formulas cannot import them.
`ocflogic.wiring` fills in `services` when the package is imported.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dd.autoref import BDD, Function
    from sympy.logic.boolalg import Boolean

    from ocflogic.logic.formula import Formula


class Services:
    """The functions behind the methods of `Formula` that need another layer."""

    text: Callable[["Formula"], str]
    preview: Callable[["Formula"], str]
    html: Callable[["Formula"], str]
    to_sympy: Callable[["Formula"], "Boolean"]
    to_bdd: Callable[["Formula", "BDD | None"], "Function"]
    satisfiable: Callable[["Formula"], bool]


services = Services()
