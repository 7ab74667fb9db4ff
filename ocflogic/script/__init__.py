"""Scripts: reading their statements and running them."""
