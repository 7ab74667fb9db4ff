"""The questions that take more than one call of an engine."""
