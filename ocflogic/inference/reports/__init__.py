"""What a base tells its users: explanations, consistency, and tables of worlds."""
