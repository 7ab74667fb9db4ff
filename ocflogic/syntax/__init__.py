"""Formulas as text and as sympy expressions: reading them, and writing them back."""
