"""Exact counts of worlds."""
