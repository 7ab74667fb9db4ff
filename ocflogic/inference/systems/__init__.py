"""The inference systems. `table.py` lists them, and `system.py` says what each provides."""
