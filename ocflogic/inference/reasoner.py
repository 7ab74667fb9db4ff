"""The solver behind a belief base, with all that it has learnt."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ocflogic.inference import systems
from ocflogic.inference.c_inference import CInference, favouring
from ocflogic.inference.encoding import EncodedQuery, Encoding
from ocflogic.inference.layered import Layered
from ocflogic.inference.system_w import refute_w
from ocflogic.inference.tolerance import Partition, minimal_conflict, shrink
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError, unknown

SYSTEMS = {
    "p": "p-entailment",
    "z": "System Z",
    "lex": "lexicographic inference",
    "w": "System W",
    "c": "c-inference",
}
_REFUTING_WORLD = {"z": systems.refute_z, "lex": systems.refute_lex, "w": refute_w}


def check_system(system: object) -> str:
    """The key in `SYSTEMS` that a name stands for."""
    if not isinstance(system, str) or system.lower() not in SYSTEMS:
        raise OcfError(unknown("unknown inference system", system, SYSTEMS))
    return system.lower()


class Refutation(NamedTuple):
    """A world of A¬B, the rules that it falsifies, and under w and c impacts that favour it."""

    world: dict[Variable, int]
    broken: list[int]
    impacts: list[int] | None


class Reasoner:
    """For one thread at a time. It stays sound when time runs out, but not after Ctrl-C."""

    def __init__(self, conditionals: Sequence[Conditional], known: Partition | None = None) -> None:
        self.encoding = Encoding(conditionals)
        self._partition = known or Partition(self.encoding.rules)
        self._layered: Layered | None = None

    @property
    def partition(self) -> Partition:
        """The layers and the strict rules."""
        return self._partition.complete(self.encoding)

    @property
    def layered(self) -> Layered:
        """The encoding with its layers."""
        # Python 3.11's cached_property would hold a lock on all reasoners during the search.
        self._layered = self._layered or Layered(self.encoding, self.partition)
        return self._layered

    def has_world(self) -> bool:
        """Whether the strict rules leave any world."""
        base = self.layered
        return bool(base.layers) or self.encoding.solve([base.possible])

    @cached_property
    def _c_inference(self) -> CInference:
        return CInference(self.layered)

    def entails(self, conditional: Conditional, system: str) -> bool:
        """Whether the conditional follows."""
        query = self.encoding.query(conditional)
        if system == "p":
            return systems.p_entails(self.layered, query)
        if system == "c":
            return self._c_inference.refute(query) is None
        return _REFUTING_WORLD[system](self.layered, query) is None

    def refute(
        self, conditional: Conditional, system: str, variables: Sequence[Variable]
    ) -> Refutation | None:
        """Why a conditional does not follow under a system other than p, if it does not."""
        base, encoding = self.layered, self.encoding
        query = encoding.query(conditional)
        if system == "c":
            if (impacts := self._c_inference.refute(query)) is None:
                return None
            best = encoding.cheapest([base.possible, query.falsified], dict(enumerate(impacts)))
            assert best is not None
            broken = best[1]
        else:
            if (model := _REFUTING_WORLD[system](base, query)) is None:
                return None
            broken = encoding.broken(model)
            impacts = favouring(base, broken) if system == "w" else None
        # Falsifying less keeps it a refutation, and makes it easier to read.
        given = [query.falsified, *base.sparing_all_but(broken)]
        broken, bound = base.descend(given, broken)
        encoding.solve([*given, *bound])
        world = encoding.oracle.world(encoding.oracle.model(), variables)
        return Refutation(world, sorted(broken), impacts)

    def support(self, conditional: Conditional, system: str) -> list[int]:
        """Rules from which an entailed conditional follows, as it does from no proper subset.

        Beyond p that is a minimal set that no world of A¬B keeps and some world of AB does. Every
        system needs the former, and finds the two together enough.
        """
        base, encoding = self.layered, self.encoding
        query = encoding.query(conditional)
        rank = None if system == "p" else base.z_rank([query.applies])
        if rank is None:
            rules = self._minimal_p_support(query)
            kept = None if system == "p" else self._kept_by_verifier(query, rules)
            return rules if kept is None else encoding.minimal_unkeepable([query.falsified], kept)
        best = [base.at_most[rank], query.applies]
        for layer in reversed(base.layers[:rank]):
            best += base.fewest_broken(best, layer)
        encoding.solve(best)
        return encoding.minimal_unkeepable(
            [query.falsified], set(encoding.rules) - encoding.broken()
        )

    def conflict(self, fact_count: int) -> list[int]:
        """A minimal set in which a rule is strict, as one is here. Facts come last in the base."""
        return minimal_conflict(self.encoding, self.partition.left_over, fact_count)

    def contradiction(self) -> list[int]:
        """A minimal set that leaves no world, as the base does."""
        return self.encoding.minimal_unkeepable([], self.encoding.rules)

    def _minimal_p_support(self, query: EncodedQuery) -> list[int]:
        def essence(rules: set[int]) -> set[int] | None:
            return systems.p_support(self.encoding, query, rules)

        return shrink(essence(set(self.encoding.rules)) or set(), essence)

    def _kept_by_verifier(self, query: EncodedQuery, rules: list[int]) -> set[int] | None:
        """Some of the rules that a world of AB keeps, and no world of A¬B does."""
        encoding = self.encoding
        with encoding.switch() as untried:
            while encoding.solve([untried, query.verified]):
                kept = set(rules) - encoding.broken()
                if not encoding.solve([query.falsified, *encoding.keeping(kept)]):
                    return kept
                # That world of A¬B also answers any other that falsifies all that it does.
                encoding.require([-untried, *encoding.keeping(encoding.broken() & set(rules))])
        return None
