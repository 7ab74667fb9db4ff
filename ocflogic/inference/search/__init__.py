"""A base in a SAT solver, and the searches that all inference systems share."""
