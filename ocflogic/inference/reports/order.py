"""System W's partial order of worlds, as a Hasse diagram."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ocflogic.inference.contents import Contents
from ocflogic.inference.reports.all_worlds import judged_worlds, short_name
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.w import beats, heights
from ocflogic.ranking.queries.worlds import World
from ocflogic.ranking.reports.rank_table import compact
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge
from ocflogic.support.figures import Drawing
from ocflogic.support.files import Path
from ocflogic.support.layered_graph import Box, draw
from ocflogic.support.report import Data, Report
from ocflogic.text import printable, shorten

_SHOWN_WORLDS = 6  # in each node


class _Node(NamedTuple):
    """The worlds that falsify the same rules. `better` are the nodes directly below."""

    height: int
    falsified: list[int]
    worlds: list[World]
    better: list[int]


class WorldOrder(Report):
    """System W's order of the possible worlds. Those that falsify the same rules share a node.

    A node's level is the length of the longest chain of better nodes.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> BeliefBase(["a", "b"], ["a", "b"]).order()
        level 0
          falsifying {}: a b
        level 1
          falsifying {r1}, just above {}: !a b
          falsifying {r2}, just above {}: a !b
        level 2
          falsifying {r1, r2}, just above {r1} and {r2}: !a !b
        r1: (a | true)
        r2: (b | true)
    """

    def __init__(self, base: Contents, reasoner: Reasoner) -> None:
        self._base = base
        worlds = list(judged_worlds(base))
        layered = reasoner.layered.complete()
        classes: dict[frozenset[int], list[World]] = {}
        for world, _, falsified in worlds:
            if falsified.isdisjoint(layered.partition.left_over):
                classes.setdefault(falsified, []).append(world)
        if len(classes) > limits.ORDER_NODES:
            raise TooLarge(
                f"this order has {len(classes):,} nodes, and {limits.ORDER_NODES} is the limit; "
                "table() gives each world's level in it"
            )
        height = dict(zip(classes, heights(layered.layers, list(classes)), strict=True))
        ascending = sorted(classes, key=lambda rules: (height[rules], sorted(rules)))
        self._nodes: list[_Node] = []
        below: list[set[int]] = []
        for rules in ascending:
            lower = {i for i in range(len(below)) if beats(layered.layers, ascending[i], rules)}
            covered = sorted(lower.difference(*map(below.__getitem__, lower)))
            self._nodes.append(_Node(height[rules], sorted(rules), classes[rules], covered))
            below.append(lower)

    def lines(self) -> Iterator[str]:
        """The nodes level by level, each with those directly below it.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> list(BeliefBase(["a"], ["a"]).order().lines())[:2]
            ['level 0', '  falsifying {}: a']
        """
        for height, nodes in groupby(self._nodes, lambda node: node.height):
            yield f"level {height}"
            for node in nodes:
                better = " and ".join(self._title(self._nodes[index]) for index in node.better)
                above = f", just above {better}" if better else ""
                yield f"  falsifying {self._title(node)}{above}: {' | '.join(_worlds(node, '!'))}"
        yield from self._legend()

    def data(self) -> dict[str, Data]:
        """The `nodes`, and `edges` from the position of a better node to that of a worse one.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["a", "b"], ["a", "b"]).order().data()["edges"]
            [[0, 1], [0, 2], [1, 3], [2, 3]]
        """
        nodes: list[Data] = [
            {"level": h, "falsified": [r + 1 for r in rules], "worlds": list(map(dict, worlds))}
            for h, rules, worlds, _ in self._nodes
        ]
        edges = [[low, high] for high, node in enumerate(self._nodes) for low in node.better]
        return {"nodes": nodes, "edges": edges}

    def picture(self) -> Drawing:
        """The Hasse diagram, with the most plausible worlds at the bottom.

        Raises:
            OcfError: matplotlib, from the extra `plot`, is not installed.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> picture = BeliefBase(["a", "b"], ["a", "b"]).order().picture()
            >>> _ = picture.figure.suptitle("Two independent rules")
        """
        boxes = [
            Box(node.height, [self._title(node), *_worlds(node, "¬")], node.better)
            for node in self._nodes
        ]
        return draw(boxes, "\n".join(map(printable, self._legend())))

    def save(self, path: Path) -> None:
        """Write `picture()` to a `.png`, `.svg` or `.pdf` file.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["a", "b"], ["a", "b"]).order().save("order.svg")
        """
        self.picture().save(path)

    def _title(self, node: _Node) -> str:
        names = ", ".join(short_name(self._base, rule) for rule in node.falsified)
        return f"{{{shorten(names, 60)}}}"

    def _legend(self) -> Iterator[str]:
        falsified = sorted({rule for node in self._nodes for rule in node.falsified})
        for index, rule in zip(falsified, self._base.located(falsified), strict=True):
            yield f"{short_name(self._base, index)}: {rule.text}"


def _worlds(node: _Node, negation: str) -> list[str]:
    shown = [" ".join(compact(world, negation)) for world in node.worlds[:_SHOWN_WORLDS]]
    more = len(node.worlds) - len(shown)
    return [*map(printable, shown), *[f"and {more} more"] * (more > 0)]
