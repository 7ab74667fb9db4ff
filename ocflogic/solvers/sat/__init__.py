"""Clauses and the searches on python-sat: models, cores and MaxSAT."""
