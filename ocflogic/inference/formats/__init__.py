"""The files that hold bases and queries. `table.py` lists the formats."""
