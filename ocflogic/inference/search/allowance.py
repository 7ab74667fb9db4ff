"""Limits on work, so that exact methods can take turns.

Work is counted and not timed, so a query gets the same explanation on every run.
"""

import math

from ocflogic.support.deadline import check_deadline


class Exhausted(Exception):
    """An allowance is used up. The method keeps what it has learnt, and can be run again."""


class Allowance:
    """Work that may still be done, in units of roughly a microsecond."""

    def __init__(self, units: float = math.inf) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        """Pay for some work, or raise `Exhausted`. This also watches the time limit."""
        check_deadline()
        self.left -= units
        if self.left < 0:
            raise Exhausted
