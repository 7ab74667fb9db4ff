"""`python -m ocflogic.syntax` stores the parse tables again after a grammar was edited."""

from ocflogic.syntax.tables import store_tables

if __name__ == "__main__":
    store_tables()
