"""The recommended agent: a model of the task below, and a ranking of short rules above."""
