"""c-revision (Kern-Isberner): each conditional moves the worlds that verify or falsify it.

`request` reads what the user asks for, `settling` finds one minimal vector of impacts from ranks
alone, and `pareto` finds all the others.
"""

from collections.abc import Sequence

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.ranking.operators.c_revision.settling import add_impacts

__all__ = ["add_impacts", "c_revise"]


def c_revise(engine: Engine, conditionals: Sequence[Conditional]) -> None:
    """Believe all the conditionals at once."""
    from ocflogic.ranking.operators.c_revision.settling import Goal, include_needed
    from ocflogic.ranking.operators.classic import normalise

    include_needed(engine, list(map(Goal.of, conditionals)))
    add_impacts(engine, conditionals)
    normalise(engine)
