"""Every call to a SAT, BDD or SMT library, and the searches that are built on them."""
