"""What the answers that are more than a number have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ocflogic.support.markup import html_text
from ocflogic.text import printable

# What JSON can hold.
Data: TypeAlias = "bool | int | float | str | Sequence[Data] | Mapping[str, Data] | None"


class Report(ABC):
    """An answer that prints itself at a prompt and in a notebook."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """The answer for people, kept short.

        Examples:
            >>> from ocflogic import Ranking
            >>> table = Ranking.uniform(["rain"]).table()
            >>> list(table.lines()) == str(table).splitlines()
            True
        """

    @abstractmethod
    def data(self) -> Data:
        """The answer as lists, dictionaries, text and exact numbers.

        Examples:
            >>> from ocflogic import Ranking
            >>> Ranking.uniform(["rain"]).table().data()["ranks"][0]["rank"]
            0
        """

    def __str__(self) -> str:
        return "\n".join(map(printable, self.lines()))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "".join(f"<div>{html_text(line)}</div>" for line in self.lines())
