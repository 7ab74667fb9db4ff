"""Seeded random bases, for experiments."""

import random

from ocflogic.inference.base import BeliefBase
from ocflogic.inference.search.encoding import Encoding
from ocflogic.inference.search.tolerance import Partition
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula, atom, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import natural_number
from ocflogic.text import counted

_PATIENCE = 300  # draws in a row that add no rule


def random_base(atoms: int, rules: int, seed: int = 0, literals: int = 2) -> BeliefBase:
    """A consistent base of distinct random rules. The same arguments give the same base.

    Each side of a rule is a conjunction or a disjunction of literals, and no atom occurs twice in
    a rule. Rules that would be strict are drawn again, so no solution is planted.

    Args:
        atoms: The number of Boolean variables, at least 2. They are named a0, a1 and so on.
        rules: The number of rules.
        seed: Any natural number.
        literals: The most that one side of a rule has.

    Raises:
        OcfError: So many rules are too many to be consistent over these atoms.

    Examples:
        >>> base = random_base(atoms=6, rules=10, seed=1)
        >>> len(base), base.check().status
        (10, 'consistent')
    """
    atoms, rules = natural_number(atoms, "atoms", 2), natural_number(rules, "rules")
    literals = natural_number(literals, "literals", 1)
    if max(atoms, rules) > limits.VARIABLES:
        raise TooLarge(f"a random base has {limits.VARIABLES:,} atoms and rules at most")
    generator = random.Random(natural_number(seed, "the seed"))
    signature = Signature(f"a{index}" for index in range(atoms))
    kept: list[Conditional] = []
    batch, failures = rules, 0
    while len(kept) < rules:
        batch = max(1, min(batch, rules - len(kept)))
        drawn = (_rule(generator, signature.variables, literals) for _ in range(batch))
        trial = list(dict.fromkeys([*kept, *drawn]))
        # Without the new strict rules the rest is consistent, since the old ones were.
        strict = Partition(range(len(trial))).complete(Encoding(trial)).left_over
        new = [trial[index] for index in range(len(kept), len(trial)) if index not in strict]
        kept += new
        batch, failures = (2 * len(new), 0) if new else (batch // 2, failures + 1)
        if failures > _PATIENCE:
            raise OcfError(
                f"after {counted(len(kept), 'rule')} over {atoms} atoms, no further one was found "
                "that keeps the base consistent; use more atoms or more literals"
            )
    return BeliefBase(signature, kept, name=f"random_{atoms}_{rules}_{seed}")


def _rule(generator: random.Random, variables: tuple[Variable, ...], literals: int) -> Conditional:
    given = generator.randint(1, min(literals, len(variables) - 1))
    then = generator.randint(1, min(literals, len(variables) - given))
    picked = generator.sample(range(len(variables)), given + then)

    def side(indices: list[int]) -> Formula:
        parts = [atom(variables[index], [generator.randrange(2)]) for index in sorted(indices)]
        return generator.choice([conjunction, disjunction])(parts)

    return Conditional(side(picked[given:]), side(picked[:given]))
