"""`check_postulates`: a proof where the operator allows one, and a search otherwise."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Literal

from ocflogic.logic.signature import Signature
from ocflogic.postulates import catalogue
from ocflogic.postulates.postulate import Postulate
from ocflogic.postulates.proof import Proof, Prover
from ocflogic.postulates.reports import CounterExample, PostulateReport, Verdict
from ocflogic.postulates.search import Search
from ocflogic.postulates.trial import Reviser, Space, Trial
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.operators.custom import bound, takes_strength
from ocflogic.ranking.operators.table import CONTRACTION, Operator, check_operator
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import natural_number
from ocflogic.text import abbreviated, shorten

_HIGHEST_RANK = 10
_SOME_STRENGTHS = (1, 2, 5)


def check_postulates(
    operator: str | Operator | Callable[..., Ranking],
    strength: int | Literal["all"] = 1,
    *,
    postulates: Iterable[Postulate] | None = None,
    conditionals: bool | None = None,
    prove: bool = True,
    max_rank: int = 3,
    samples: int = 20,
    seed: int = 0,
) -> PostulateReport[CounterExample]:
    """Prove or refute the postulates of belief change for an operator.

    Args:
        operator: A name that `revise` takes, `"contract"`, or an `Operator`: these get proofs. Or
            a function from a ranking and an input to a ranking, which gets a search. It may
            refuse an input by raising `Refused`.
        strength: A number, or `"all"` for every strength from 1.
        postulates: By default `REVISION`, or `CONTRACTION` for `"contract"`.
        conditionals: Whether the operator is given conditionals. A function gets none by default,
            unless you name the `postulates`.
        prove: If false, search even where a proof is possible.
        max_rank: The search tries every ranking of four worlds with ranks up to this.
        samples: How many random rankings of four and of eight worlds it tries.
        seed: For those.

    Returns:
        A mapping from each postulate's name to its `Verdict`, which prints as a table.

    Raises:
        OcfError: The operator is unknown, or does not take the strength. Any error that the
            operator or a postulate raises, other than `Refused`, is passed on as it is.

    Examples:
        >>> from ocflogic import check_postulates
        >>> report = check_postulates("shenoy", "all")
        >>> report["C1"].proved, report["AGM success"].holds
        (True, False)
    """
    every = isinstance(strength, str) and strength == "all"
    least = 1 if every else natural_number(strength, "the strength")
    samples, seed = natural_number(samples, "samples"), natural_number(seed, "the seed")
    if (max_rank := natural_number(max_rank, "max_rank")) > _HIGHEST_RANK:
        raise TooLarge(f"the search goes up to rank {_HIGHEST_RANK} at most")
    written, change, has_strength = _understood(operator, least)
    every = every and has_strength
    standard = catalogue.CONTRACTION if written is CONTRACTION else catalogue.REVISION
    chosen = list(standard) if postulates is None else _checked(postulates)
    if conditionals is None:
        conditionals = bool(written.by_conditional) if written else postulates is not None

    verdicts = {postulate.name: Verdict[CounterExample]() for postulate in chosen}
    prover = Prover(written, None if every else least) if written and prove else None
    undecided = []
    for postulate in chosen:
        if conditionals or not postulate.has_conditionals:
            if prover and (verdict := _decided(prover, postulate, change)):
                verdicts[postulate.name] = verdict
            else:
                undecided.append(postulate)
    searched = ""
    if undecided:
        search = Search(change, _SOME_STRENGTHS if every else [least], max_rank, samples, seed)
        verdicts |= search.verdicts(undecided)
        searched = str(search)
    proved_for = "every strength" if every else f"strength {abbreviated(least)}"
    return PostulateReport(verdicts, searched, proved_for)


def _understood(
    operator: str | Operator | Callable[..., Ranking], strength: int
) -> tuple[Operator | None, Reviser, bool]:
    """The operator on the primitives if it has that form, on rankings, and if it has a strength."""
    if callable(operator):
        at = cache(partial(bound, operator))
        at(strength)
        return None, lambda ranking, query, s: at(s)(ranking, query), takes_strength(operator)
    if operator == CONTRACTION.name:
        return check_operator(CONTRACTION, strength), lambda k, query, _: k.contract(query), False
    written = check_operator(operator, strength)
    has_strength = written.least_strength is not None
    return written, lambda ranking, query, s: ranking.revise(query, s, written), has_strength


def _checked(postulates: Iterable[Postulate]) -> list[Postulate]:
    chosen = list(postulates) if isinstance(postulates, Iterable) else [postulates]
    if not chosen or not all(isinstance(postulate, Postulate) for postulate in chosen):
        raise OcfError("postulates must be a list of one or more Postulate objects")
    name, times = Counter(postulate.name for postulate in chosen).most_common(1)[0]
    if times > 1:
        raise OcfError(f"two postulates are named '{shorten(name)}'")
    return chosen


def _decided(
    prover: Prover, postulate: Postulate, change: Reviser
) -> Verdict[CounterExample] | None:
    """A proof, or a refutation that real ranks confirm. They also bring out the code's errors."""
    found = prover.decide(postulate)
    if found is None:
        return None
    if isinstance(found, Proof):
        return Verdict(found.paths, found.refused, None, found.worlds)
    space = Space(Signature({"w": range(1, len(found.parts) + 1)}))
    outcome = Trial(change, space, found.ranks, found.strength).outcome(
        postulate, tuple(found.parts)
    )
    return Verdict(1, 0, outcome) if isinstance(outcome, CounterExample) else None
