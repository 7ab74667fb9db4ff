"""The answers of all systems to one query."""

from collections.abc import Iterator, Mapping
from typing import NoReturn, TypeVar

from ocflogic.inference.reports.explanation import Explanation
from ocflogic.inference.systems.table import SYSTEMS
from ocflogic.support.errors import OcfError
from ocflogic.support.report import Data, Report

T = TypeVar("T", bool, Explanation)

NOT_DEFINED = "not defined with strengths"


class BySystem(Report, Mapping[str, T | None]):
    """Maps each system's name to its answer, or to `None` if it is not defined for the base.

    It has no truth value, since the systems may disagree.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> answers = BeliefBase(["b", "f", "red"], ["(f | b)"]).entails("(f | b and red)", "all")
        >>> answers
        p: no, z: yes, lex: yes, w: yes, c: yes
        >>> answers["p"]
        False
    """

    def __init__(self, answers: Mapping[str, T | None]) -> None:
        self._answers: dict[str, T | None] = dict(answers)

    def __getitem__(self, system: str) -> T | None:
        return self._answers[system]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __bool__(self) -> NoReturn:
        raise OcfError("there is an answer for each system; pick one, as in answers['z']")

    def lines(self) -> Iterator[str]:
        """The answers on one line, or the explanations one after another.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> list(BeliefBase(["b"], ["b"]).entails("b", "all").lines())
            ['p: yes, z: yes, lex: yes, w: yes, c: yes']
        """
        if not any(isinstance(answer, Explanation) for answer in self.values()):
            words: dict[object, str] = {True: "yes", False: "no", None: NOT_DEFINED}
            yield ", ".join(f"{name}: {words[answer]}" for name, answer in self.items())
            return
        for name, answer in self.items():
            if isinstance(answer, Explanation):
                yield from ("  " * bool(i) + line for i, line in enumerate(answer.lines()))
            else:
                yield f"{SYSTEMS[name].title} is {NOT_DEFINED}"

    def data(self) -> dict[str, Data]:
        """The answers for JSON.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["b"], {"b": 2}).entails("b", "all").data()
            {'p': True, 'z': True, 'lex': None, 'w': None, 'c': True}
        """
        return {name: x.data() if isinstance(x, Explanation) else x for name, x in self.items()}
