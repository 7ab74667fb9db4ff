"""Errors, limits, time limits, files and the other ground that every layer stands on."""
