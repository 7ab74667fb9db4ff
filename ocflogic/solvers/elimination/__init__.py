"""Variable elimination on numpy arrays: exact on a junction tree, or as a bound for a search."""
