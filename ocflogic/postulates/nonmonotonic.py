"""`check_inference`: testing an inference system against System P and rational monotony.

For a small random base, the worlds are cut into four blocks. Unions of blocks give 16 formulas that
are closed under "and", "or" and "not", so 256 answers cover every instance of a postulate on them.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

from ocflogic.inference import BeliefBase
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import atom, conjunction
from ocflogic.logic.signature import Signature
from ocflogic.postulates.reports import PostulateReport, Verdict
from ocflogic.postulates.trial import Space
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.ranking.reports.grid import GridReport
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.support.report import Data
from ocflogic.text import counted

Entailment: TypeAlias = Callable[[BeliefBase, Conditional], bool]

_BLOCKS = 4
_EVERYTHING = 2**_BLOCKS - 1
_INCLUSION = "inclusion"


class _Claim(NamedTuple):
    """That (consequent | antecedent) follows, or does not. Both are bit masks of blocks."""

    consequent: int
    antecedent: int
    follows: bool = True
    respelled: bool = False


# For formulas A, B and C: the premises, and last the conclusion.
_RULES: dict[str, Callable[[int, int, int], list[_Claim]]] = {
    "reflexivity": lambda a, b, c: [_Claim(a, a)],
    "left logical equivalence": lambda a, b, c: [_Claim(b, a), _Claim(b, a, respelled=True)],
    "right weakening": lambda a, b, c: [_Claim(b, a), _Claim(b | c, a)],
    "and": lambda a, b, c: [_Claim(b, a), _Claim(c, a), _Claim(b & c, a)],
    "or": lambda a, b, c: [_Claim(c, a), _Claim(c, b), _Claim(c, a | b)],
    "cut": lambda a, b, c: [_Claim(b, a), _Claim(c, a & b), _Claim(c, a)],
    "cautious monotony": lambda a, b, c: [_Claim(b, a), _Claim(c, a), _Claim(c, a & b)],
    "rational monotony": lambda a, b, c: [
        _Claim(c, a),
        _Claim(_EVERYTHING - b, a, follows=False),
        _Claim(c, a & b),
    ],
}


class InferenceCounterExample(GridReport):
    """A base on which an inference system breaks a postulate. No rule can be dropped from it.

    Attributes:
        base: The belief base.
        answers: Each query with the system's answer: the premises, and last the conclusion.

    Examples:
        >>> from ocflogic import check_inference
        >>> example = check_inference("p", samples=8)["rational monotony"].counter_example
        >>> [example.base.entails(query, "p") for query, _ in example.answers]
        [True, False, False]
    """

    def __init__(self, base: BeliefBase, answers: Sequence[tuple[Conditional, bool]]) -> None:
        self.base, self.answers = base, tuple(answers)
        self.note = f"from {', '.join(map(str, base.rules)) or 'no rules'}"

    def cells(self) -> list[list[str]]:
        """The header, and a row for each query.

        Examples:
            >>> from ocflogic import check_inference
            >>> report = check_inference(lambda base, query: False, samples=1)
            >>> report["reflexivity"].counter_example.cells()
            [['query', 'follows'], ['(true | true)', 'no']]
        """
        rows = ([str(query), "yes" if follows else "no"] for query, follows in self.answers)
        return [["query", "follows"], *rows]

    def data(self) -> dict[str, Data]:
        """The same as plain data.

        Examples:
            >>> from ocflogic import check_inference
            >>> report = check_inference(lambda base, query: False, samples=1)
            >>> report["reflexivity"].counter_example.data()
            {'rules': [], 'answers': [{'query': '(true | true)', 'follows': False}]}
        """
        answers: Data = [
            {"query": str(query), "follows": follows} for query, follows in self.answers
        ]
        return {"rules": list(map(str, self.base.rules)), "answers": answers}


def check_inference(
    system: str | Entailment, *, samples: int = 16, seed: int = 0
) -> PostulateReport[InferenceCounterExample]:
    """Search for bases on which an inference system breaks System P or rational monotony.

    The report also has "inclusion": every rule of a base follows from it.

    Args:
        system: A name that `BeliefBase.entails` takes, or a function from a base and a conditional
            to whether it follows. A function may refuse a query by raising `Refused`.
        samples: How many random consistent bases of two or three atoms are tried.
        seed: For those.

    Returns:
        A mapping from each postulate's name to its `Verdict`, none of which is a proof.

    Raises:
        OcfError: The system is unknown, or gives no answer. Its own errors are passed on.

    Examples:
        >>> from ocflogic import check_inference
        >>> report = check_inference("p", samples=8)
        >>> [name for name, verdict in report.items() if not verdict.holds]
        ['rational monotony']
    """
    samples = natural_number(samples, "samples", 1)
    chance = random.Random(natural_number(seed, "the seed"))
    entails = system if callable(system) else lambda base, query: base.entails(query, system)
    spaces = [Space(Signature(list(atoms))) for atoms in ("ab", "abc")]
    verdicts = {name: Verdict[InferenceCounterExample]() for name in (*_RULES, _INCLUSION)}
    for number in range(samples):
        space = spaces[number >= samples // 4]
        base = _random_base(space.signature, chance)
        relation = _Relation(entails, base, space, _telling_blocks(entails, base, space, chance))
        for name, earlier in verdicts.items():
            if earlier.counter_example is None:
                found = relation.verdict(name)
                example = found.counter_example and relation.smallest(name)
                cases, refused = earlier.cases + found.cases, earlier.refused + found.refused
                verdicts[name] = Verdict(cases, refused, example)
    searched = f"{counted(samples, 'random base')} of 2 and 3 atoms, each with 16 formulas"
    return PostulateReport(verdicts, searched)


class _Relation:
    """What follows from one base, among the formulas that are unions of the blocks."""

    def __init__(
        self, system: Entailment, base: BeliefBase, space: Space, blocks: Sequence[Sequence[int]]
    ) -> None:
        self._system, self._base, self._space, self._blocks = system, base, space, blocks
        self._answer = cache(lambda claim: _ask(system, base, self._query(claim)))

    def verdict(self, name: str) -> Verdict[InferenceCounterExample]:
        """How a postulate fares. The cases are its instances whose premises hold."""
        if name == _INCLUSION:
            return self._inclusion()
        cases = refused = 0
        for claims, breaking in _instances(name):
            answers = tuple(map(self._answer, claims))
            refused += None in answers
            cases += None not in answers and answers[:-1] == breaking[:-1]
            if answers == breaking:
                return Verdict(cases, refused, self._example(claims, breaking))
        return Verdict(cases, refused)

    def smallest(self, name: str) -> InferenceCounterExample | None:
        """The shortest counter-example, after rules are dropped for as long as one remains."""
        rules = list(self._base.rules)
        for index in range(len(rules)):
            base = BeliefBase(self._base.signature, rules[:index] + rules[index + 1 :])
            fewer = _Relation(self._system, base, self._space, self._blocks)
            if fewer.verdict(name).counter_example is not None:
                return fewer.smallest(name)
        if name == _INCLUSION:
            return self._inclusion().counter_example
        examples = (
            self._example(claims, breaking)
            for claims, breaking in _instances(name)
            if tuple(map(self._answer, claims)) == breaking
        )
        return min(examples, key=lambda found: sum(len(str(q)) for q, _ in found.answers))

    def _example(
        self, claims: Sequence[_Claim], answers: Sequence[bool]
    ) -> InferenceCounterExample:
        shown = zip(map(self._query, claims), answers, strict=True)
        return InferenceCounterExample(self._base, list(shown))

    def _inclusion(self) -> Verdict[InferenceCounterExample]:
        base = self._base
        answers = [_ask(self._system, base, rule) for rule in base.rules]
        missed = [(rule, False) for rule, a in zip(base.rules, answers, strict=True) if a is False]
        example = InferenceCounterExample(base, missed[:1]) if missed else None
        return Verdict(len(answers) - answers.count(None), answers.count(None), example)

    def _query(self, claim: _Claim) -> Conditional:
        consequent, antecedent = (
            frozenset(w for bit, block in enumerate(self._blocks) if mask >> bit & 1 for w in block)
            for mask in (claim.consequent, claim.antecedent)
        )
        spell = self._space.respelled if claim.respelled else self._space.formula
        return Conditional(self._space.formula(consequent), spell(antecedent))


def _ask(system: Entailment, base: BeliefBase, query: Conditional) -> bool | None:
    """The system's answer, or `None` if it refuses."""
    check_deadline()
    try:
        answer: object = system(base, query)
    except Refused:
        return None
    if answer not in (True, False):
        raise OcfError("an inference system must return true or false")
    return bool(answer)


@cache
def _instances(name: str) -> list[tuple[tuple[_Claim, ...], tuple[bool, ...]]]:
    """A rule's instances, the simplest first: the queries, and the answers that would break it."""
    triples = product(range(_EVERYTHING + 1), repeat=3)
    simple_first = sorted(triples, key=lambda masks: sum(map(int.bit_count, masks)))
    return [
        (
            tuple(claim._replace(follows=True) for claim in claims),
            (*(premise.follows for premise in claims[:-1]), False),
        )
        for claims in dict.fromkeys(tuple(_RULES[name](*masks)) for masks in simple_first)
    ]


def _telling_blocks(
    system: Entailment, base: BeliefBase, space: Space, chance: random.Random
) -> list[list[int]]:
    """Three single worlds, and all the rest. If it can be, no ranking orders the three so.

    A system prefers x to y if (x | x or y) follows. In a ranking, any third world z is then worse
    than x or better than y. Triples without this property are rare, and show most faults.
    """

    @cache
    def prefers(x: int, y: int) -> bool | None:
        one, both = space.formula(frozenset([x])), space.formula(frozenset([x, y]))
        return _ask(system, base, Conditional(one, both))

    order = chance.sample(range(len(space.worlds)), len(space.worlds))
    triples = permutations(order, _BLOCKS - 1)
    odd = (
        (x, y, z) for x, y, z in triples if prefers(x, y) and not (prefers(x, z) or prefers(z, y))
    )
    singles = next(odd, order[: _BLOCKS - 1])
    return [*([world] for world in singles), [world for world in order if world not in singles]]


def _random_base(signature: Signature, chance: random.Random) -> BeliefBase:
    def rule() -> Conditional:
        chosen = chance.sample(signature.variables, chance.randint(1, len(signature)))
        consequent, *antecedent = (atom(variable, [chance.randrange(2)]) for variable in chosen)
        return Conditional(consequent, conjunction(antecedent))

    while True:
        rules = dict.fromkeys(rule() for _ in range(2 * len(signature) - 2))
        base = BeliefBase(signature, list(rules))
        if base.check().status == "consistent":
            return base
