"""Rankings, the operators that change them, and their storage and display."""

from ocflogic.ranking.core import Ranking

__all__ = ["Ranking"]
