"""What an inference system provides. To add one, subclass `System` and list it in `table.py`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.support import minimal_support
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError

# The first of each is the default, and the only choice outside c-inference.
MODES = ("sceptical", "weakly-sceptical", "credulous")
MODELS = ("all", "pareto", "sum")


class RankedWorld(NamedTuple):
    """The positions of a world's values, the rules that it falsifies, and its rank."""

    positions: Mapping[Variable, int]
    falsified: list[int]
    rank: int


class Finding(NamedTuple):
    """An answer with its grounds, in which rules are known by their positions.

    A yes has the `support` of some rules. A no has a `ranking`, which `setting` describes, and
    the best worlds in it of A¬B and of AB. `impacts` are those of a c-representation that bears
    the answer out.
    """

    entailed: bool
    support: Sequence[int] = ()
    ranking: RuleRanking | None = None
    setting: str = ""
    falsifier: RankedWorld | None = None
    verifier: RankedWorld | None = None
    impacts: Mapping[int, int] | None = None

    @classmethod
    def yes(cls, base: Layered, query: EncodedQuery) -> "Finding":
        """A yes, for a query that follows lexicographically over these layers."""
        return cls(True, minimal_support(base, query))

    @classmethod
    def no(
        cls, base: Layered, query: EncodedQuery, ranking: RuleRanking, setting: str = ""
    ) -> "Finding":
        """A no, shown by a ranking over these layers."""
        encoding, oracle = base.encoding, base.encoding.oracle
        variables = dict.fromkeys([*query.conditional.variables, *encoding.mentions])

        def best(side: int) -> RankedWorld | None:
            if ranking.is_sum:
                broken = base.cheapest([side], ranking.weights)
            else:
                broken = base.shallowest([side])
            if broken is None:
                return None
            encoding.solve([side, *base.sparing_all_but(broken)])
            positions = oracle.world(oracle.model(), variables)
            return RankedWorld(positions, sorted(broken), ranking.rank(broken))

        setting = setting or "in that system's ranking"
        return cls(False, (), ranking, setting, best(query.falsified), best(query.verified))


class System(ABC):
    """An inference system. It keeps no state; `Reasoner.memory` holds what it learns of a base.

    Attributes:
        name: What users call it.
        aliases: Its names in other schools.
        title: What reports call it.
        definition: When (B|A) follows, as the manual's table says it.
        takes_strengths: Whether it is defined for rules with strengths.
    """

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    title: str
    definition: ClassVar[str]
    takes_strengths: ClassVar[bool] = True

    @abstractmethod
    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        """Whether the query follows from a base that has a possible world."""

    @abstractmethod
    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        """The same answer, with its grounds."""

    def in_mode(self, mode: str, models: str) -> "System":
        """The variant for one of `MODES` and one of `MODELS`."""
        if (mode, models) != (MODES[0], MODELS[0]):
            what = f"mode '{mode}'" if mode != MODES[0] else f"choice of models '{models}'"
            raise OcfError(
                f"{self.title} has no {what}: mode and models choose among c-representations, "
                "so they go with the system 'c' only"
            )
        return self

    def ranks(self, reasoner: Reasoner, falsified: Sequence[frozenset[int]]) -> list[int] | None:
        """For a table of all possible worlds, given by what they falsify: their ranks, if any."""
        return None


class RankingSystem(System):
    """A system that gives a base a ranking."""

    @abstractmethod
    def ranking(self, reasoner: Reasoner) -> RuleRanking:
        """The ranking of a base that has a possible world."""

    def ranks(self, reasoner: Reasoner, falsified: Sequence[frozenset[int]]) -> list[int]:
        return list(map(self.ranking(reasoner).rank, falsified))
