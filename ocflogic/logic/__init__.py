"""Signatures, formulas, conditionals, and their conversion from and to text, sympy and dd."""
