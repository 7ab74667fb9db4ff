"""Variables, signatures, formulas, integer terms and conditionals."""
