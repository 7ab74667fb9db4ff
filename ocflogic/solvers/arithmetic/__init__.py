"""Linear arithmetic: z3, an exact simplex, and inequalities as diagrams."""
