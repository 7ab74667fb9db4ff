"""Rankings in files."""
