"""What a base is made of, and where each of its rules was written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula
from ocflogic.logic.signature import Signature
from ocflogic.support.report import Data
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, shorten

SHOWN = 20  # of rules, layers, variables or impacts
_SHOWN_BINDINGS = 3


class Place(NamedTuple):
    """Where a rule or fact was written.

    Attributes:
        file: The file's name.
        line: The line in it, from 1.
        label: The name that its author gave it.
        binding: For one instance of a statement with `for`, its values, as in "X = tweety".
        template: The text of that statement.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> places = [Place("zoo.db", 12, "flight")]
        >>> BeliefBase(["b", "f"], ["(f | b)"], places=places).explain("(f | b)").rules
        [zoo.db, line 12: flight: (f | b)]
    """

    file: str | None = None
    line: int | None = None
    label: str | None = None
    binding: str | None = None
    template: str | None = None


class Rule(NamedTuple):
    """A rule or fact of a base, as reports name it. It also has the fields of its `Place`.

    Attributes:
        number: Its position from 1. Rules and facts are numbered apart.
        conditional: The rule. A fact F is (false | not F).
        is_fact: Whether it was given as a fact.
        strength: By how many ranks AB must be better than A¬B.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> [rule] = BeliefBase(["b", "f"], {"(f | b)": 2}).explain("(f | b)").rules
        >>> rule.number, rule.strength, rule
        (1, 2, rule 1: (f | b) strength 2)
    """

    number: int
    conditional: Conditional
    is_fact: bool
    file: str | None
    line: int | None
    label: str | None = None
    binding: str | None = None
    template: str | None = None
    strength: int = 1

    @property
    def place(self) -> str:
        """The file and line, or else the number."""
        if self.line is None:
            return f"{'fact' if self.is_fact else 'rule'} {self.number}"
        return f"{self.file}, line {self.line}" if self.file else f"line {self.line}"

    @property
    def text(self) -> str:
        """The rule with its label and strength, cut off if it is long."""
        rule, label = self.conditional, f"{shorten(self.label)}: " if self.label else ""
        if self.is_fact:
            return f"fact {label}{query_preview(~rule.antecedent)}"
        strength = f" strength {abbreviated(self.strength)}" if self.strength > 1 else ""
        return f"{label}{query_preview(rule)}{strength}"

    def data(self) -> dict[str, Data]:
        """The rule in full, for JSON. A label, binding or strength appears only if there is one.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase.from_text("(f|b)").explain("(f|b)").rules[0].data()
            {'rule': '(f | b)', 'number': 1, 'file': None, 'line': 1}
        """
        kind, content = (
            ("fact", ~self.conditional.antecedent) if self.is_fact else ("rule", self.conditional)
        )
        more: dict[str, Data] = {
            "label": self.label,
            "binding": self.binding,
            "strength": self.strength,
        }
        found: dict[str, Data] = {kind: str(content), "number": self.number}
        found |= {"file": self.file, "line": self.line}
        return found | {key: value for key, value in more.items() if value not in (None, 1)}

    def __repr__(self) -> str:
        binding = f", with {shorten(self.binding)}" if self.binding else ""
        return f"{self.place}: {self.text}{binding}"


def folded(rules: Iterable[Rule]) -> list[str]:
    """A line for each rule, but only one for all instances of a statement with `for`."""
    groups: dict[object, list[Rule]] = {}
    for index, rule in enumerate(rules):
        key = (rule.file, rule.line, rule.template) if rule.template and rule.binding else index
        groups.setdefault(key, []).append(rule)
    return list(map(_one_line, groups.values()))


def listed(rules: Iterable[Rule], most: int = SHOWN, prefix: str = "") -> Iterator[str]:
    """Indented lines for the first few rules."""
    lines = folded(rules)
    yield from (f"  {prefix}{line}" for line in lines[:most])
    if len(lines) > most:
        yield f"  ... {len(lines) - most} more"


def _one_line(instances: Sequence[Rule]) -> str:
    first, more = instances[0], len(instances) - _SHOWN_BINDINGS
    if len(instances) == 1:
        return repr(first)
    bindings = "; ".join(shorten(str(rule.binding)) for rule in instances[:_SHOWN_BINDINGS])
    rest = f"; and {more} more" if more > 0 else ""
    label = f"{shorten(first.label)}: " if first.label else ""
    statement = f"{'fact ' * first.is_fact}{label}{shorten(str(first.template), 200)}"
    return f"{first.place}: {statement}, with {bindings}{rest}"


@dataclass(frozen=True)
class Contents:
    """The parts of a base. Inside the package, its rules and then its facts are numbered from 0.

    `find_places` lists the place of each, and is called only if a report needs one. `strengths`
    is empty if all are 1. `dialect` names the syntax in which queries are tried first.
    """

    signature: Signature
    rules: tuple[Conditional, ...] = ()
    facts: tuple[Formula, ...] = ()
    strengths: tuple[int, ...] = ()
    name: str | None = None
    find_places: Callable[[], Sequence[Place]] = tuple
    dialect: str = "queries"

    @cached_property
    def conditionals(self) -> tuple[Conditional, ...]:
        """The rules, and each fact F as the rule (false | ¬F), which nothing tolerates."""
        return (*self.rules, *(Conditional(FALSE, ~fact) for fact in self.facts))

    @cached_property
    def all_strengths(self) -> tuple[int, ...]:
        """A strength for each of `conditionals`."""
        return self.strengths + (1,) * (len(self.conditionals) - len(self.strengths))

    @cached_property
    def has_strengths(self) -> bool:
        """Whether some strength is above 1."""
        return max(self.strengths, default=1) > 1

    @cached_property
    def places(self) -> Sequence[Place]:
        """A place for each of `conditionals`."""
        return self.find_places() or [Place()] * len(self.conditionals)

    def located(self, indices: Iterable[int]) -> tuple[Rule, ...]:
        """Rules as reports name them."""
        count, rules = len(self.rules), []
        for index in indices:
            is_fact = index >= count
            number, strength = index + 1 - count * is_fact, self.all_strengths[index]
            rules.append(
                Rule(number, self.conditionals[index], is_fact, *self.places[index], strength)
            )
        return tuple(rules)

    def gathered(self, signature: Signature, picked: Iterable[Rule]) -> "Contents":
        """A base with this one's name and dialect, made of rules and facts of any bases."""
        parts = sorted(picked, key=lambda part: part.is_fact)
        places = [Place(p.file, p.line, p.label, p.binding, p.template) for p in parts]
        return Contents(
            signature,
            tuple(part.conditional for part in parts if not part.is_fact),
            tuple(~part.conditional.antecedent for part in parts if part.is_fact),
            tuple(part.strength for part in parts if not part.is_fact),
            self.name,
            partial(tuple, places),
            self.dialect,
        )
