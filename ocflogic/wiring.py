"""Gives formulas the services of the layers above them. Heavy libraries load on first use."""

from typing import TYPE_CHECKING

from ocflogic.logic.formula import Formula
from ocflogic.logic.services import services
from ocflogic.logic.terms import Term
from ocflogic.solvers.bdd.diagrams import to_bdd
from ocflogic.syntax import printing

if TYPE_CHECKING:
    from sympy.logic.boolalg import Boolean


def _to_sympy(formula: Formula) -> "Boolean":
    from ocflogic.syntax.sympy_bridge import to_sympy

    return to_sympy(formula)


def _satisfiable(formula: Formula) -> bool:
    from ocflogic.solvers.sat.oracle import Oracle

    oracle = Oracle()
    return oracle.solve([oracle.literal(formula)])


services.text = printing.formula_text
services.preview = printing.preview
services.expression_preview = printing.expression_preview
services.html = printing.formula_html
services.to_sympy = _to_sympy
services.to_bdd = to_bdd
services.satisfiable = _satisfiable
services.term = Term
