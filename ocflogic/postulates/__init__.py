"""Which postulates of belief change an operator satisfies."""
