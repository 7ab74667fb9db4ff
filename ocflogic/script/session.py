"""What a script has built so far, and how to take it back."""

import os
from typing import TYPE_CHECKING, NamedTuple

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.cost_table import Costs
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.ranking import Ranking
from ocflogic.support import file_kinds
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.script_base import Entry
from ocflogic.syntax.statement_builder import File
from ocflogic.syntax.statements import ScriptReader
from ocflogic.text import counted

if TYPE_CHECKING:
    from ocflogic.inference import BeliefBase
    from ocflogic.ranking.networks.network import Network


class Position(NamedTuple):
    """A ranking, and its network as long as nothing but an intervention has changed it."""

    ranking: Ranking
    network: "Network | None" = None


class _Undo(NamedTuple):
    """How to take back one statement, and then the `earlier` ones.

    A change is taken back through the ranking's own history, so that no old table stays in memory.
    """

    steps: int
    replaced: Ranking | None
    network: "Network | None"
    earlier: "_Undo | None"


_Checkpoint = tuple[Position | None, _Undo | None, bool, Signature]


class Session:
    """The current ranking, and the rules, facts, tables and rankings kept beside it."""

    def __init__(self, engine: str) -> None:
        self.reader, self.engine = ScriptReader(), engine
        self.folder = ""  # that the paths of the running statement start from
        self.remembered: dict[str, Position] = {}
        self.rules: list[Entry[Conditional]] = []
        self.facts: list[Entry[Formula]] = []
        self.tables: list[tuple[list[str], Costs]] = []
        self._position: Position | None = None
        self._undo: _Undo | None = None
        self._has_started = False
        self._base: BeliefBase | None = None

    @property
    def position(self) -> Position:
        """The current ranking, over all the variables declared so far."""
        signature = self.reader.signature
        if self._position is None:
            self._move(Position(Ranking.uniform(signature, self.engine)))
        elif len(self._position.ranking.signature) < len(signature):
            self._push(1, None)
            self._move(Position(self._position.ranking.extend(signature)))
        assert self._position is not None
        return self._position

    @property
    def ranking(self) -> Ranking:
        """The current ranking, to change."""
        return self.position.ranking

    @property
    def asked(self) -> Ranking:
        """The current ranking, to ask. It must not be one that ignores all that the script says."""
        if not self._has_started and (self.rules or self.facts):
            raise OcfError(
                "rules and facts do not change the ranking, which is still uniform; ask them with "
                "'entails', or make their ranking the current one with 'start system z'"
            )
        if not self._has_started and self.tables:
            raise OcfError("tables take effect only with 'start tables' or 'start network'")
        return self.ranking

    @property
    def base(self) -> "BeliefBase":
        """The rules and facts so far."""
        from ocflogic.inference import BeliefBase, Place

        base, signature = self._base, self.reader.signature
        sizes = len(self.rules), len(self.facts)
        if not base or base.signature is not signature or (len(base), len(base.facts)) != sizes:
            base = self._base = BeliefBase(
                signature,
                [rule.query for rule in self.rules],
                [fact.query for fact in self.facts],
                strengths=[rule.strength for rule in self.rules],
                places=[Place(*entry[2:]) for entry in (*self.rules, *self.facts)],
            )
        return base

    def path(self, path: str) -> str:
        """Where a path in the running statement leads."""
        return os.path.join(self.folder, path)

    def other(self, name: str) -> Position:
        """A remembered ranking, or the one in a file."""
        if isinstance(name, File):
            return load(self.path(name), self.engine)
        if name not in self.remembered:
            raise OcfError(unknown("no ranking was remembered as", name, self.remembered))
        return self.remembered[name]

    def replace(self, position: Position) -> None:
        """Go on from another ranking."""
        if self._position is not None:
            self._push(0, self._position.ranking)
        self._move(position)
        self._has_started = True

    def advance(self, ranking: Ranking, same_statement: bool) -> None:
        """Go on from the ranking that one step has made of the current one."""
        if same_statement and self._undo is not None:
            self._undo = self._undo._replace(steps=self._undo.steps + 1)
        else:
            self._push(1, None)
        self._move(Position(ranking))
        self._has_started = True

    def undo(self, statements: int = 1) -> None:
        """Take back so many statements, and after the last of them steps of a loaded history."""
        position, self._undo = self._earlier(statements)
        self._move(position)

    def before_last(self) -> Ranking:
        """The ranking that `undo` would return to."""
        return self._earlier(1)[0].ranking

    def checkpoint(self) -> _Checkpoint:
        """What `take_back` needs to return to the present ranking."""
        return self._position, self._undo, self._has_started, self.reader.signature

    def take_back(self, checkpoint: _Checkpoint) -> None:
        """Return to a checkpoint, after a statement has failed half-way."""
        self._position, self._undo, self._has_started, self.reader.signature = checkpoint

    def _earlier(self, statements: int) -> tuple[Position, _Undo | None]:
        (ranking, network), undo, steps, done = self.position, self._undo, 0, 0
        while undo is not None and done < statements:
            if undo.replaced is not None:
                ranking, steps = undo.replaced, 0
            steps, network, undo, done = steps + undo.steps, undo.network, undo.earlier, done + 1
        if done < statements:
            possible = done + len(ranking.history) - 1 - steps
            if possible < statements:
                raise OcfError(f"only {counted(possible, 'step')} can be undone")
        return Position(ranking.undo(steps + statements - done), network), undo

    def _push(self, steps: int, replaced: Ranking | None) -> None:
        network = self._position.network if self._position else None
        self._undo = _Undo(steps, replaced, network, self._undo)

    def _move(self, position: Position) -> None:
        self._position, self.reader.signature = position, position.ranking.signature


def load(path: str, engine: str, epsilon: float | None = None) -> Position:
    """The ranking in a saved file, a DIMACS file or a Bayesian network, by the name's ending."""
    kind = file_kinds.kind_of_name(path)
    if kind == file_kinds.NETWORK:
        from ocflogic.ranking.networks.network import Network

        network = Network.load(path) if epsilon is None else Network.load(path, epsilon)
        return Position(network.ranking(engine), network)
    if epsilon is not None:
        raise OcfError(
            "epsilon turns the probabilities of a Bayesian network into ranks, and this is none"
        )
    if kind == file_kinds.DIMACS:
        return Position(Ranking.from_dimacs(path, engine))
    return Position(Ranking.load(path, None if engine == "auto" else engine))
