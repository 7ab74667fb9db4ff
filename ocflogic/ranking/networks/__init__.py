"""Ranking networks: a table of conditional ranks for each variable of an acyclic graph."""
