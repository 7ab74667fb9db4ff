"""python-sat's readers and writers of DIMACS text. The readers get one checked clause a line."""

import io
import math
from collections.abc import Sequence
from typing import NamedTuple

from pysat.formula import CNF, WCNF

from ocflogic.solvers.sat.cnf import Cnf

Soft = list[tuple[Sequence[int], int]]  # clauses with their weights


class Clauses(NamedTuple):
    """What a file holds, and the highest variable in it."""

    hard: list[list[int]]
    soft: Soft
    highest: int


def read_cnf(lines: Sequence[str]) -> Clauses:
    """Plain clauses."""
    read = CNF(from_string="\n".join(lines))
    return Clauses(read.clauses, [], read.nv)


def read_wcnf(lines: Sequence[str], top: float) -> Clauses:
    """Clauses that start with a weight. One of `top` or more is hard, and so is `h`."""
    written = [line.split(" ", 1) for line in lines]
    weights = [math.inf if weight == "h" else int(weight) for weight, _ in written]
    # python-sat would round the weights to floats, so it gets their positions instead.
    numbered = (f"{'h' if weights[i] >= top else i + 1} {c}" for i, (_, c) in enumerate(written))
    read = WCNF(from_string="\n".join(numbered))
    soft = zip(read.soft, read.wght, strict=True)
    return Clauses(read.hard, [(clause, int(weights[i - 1])) for clause, i in soft], read.nv)


def cnf_text(cnf: Cnf, comments: list[str]) -> str:
    """A CNF file."""
    plain, text = CNF(), io.StringIO()
    plain.clauses, plain.nv = cnf.clauses, cnf.size
    plain.to_fp(text, comments=comments)
    return text.getvalue()


def wcnf_text(hard: Cnf, soft: Soft, comments: list[str], legacy: bool) -> str:
    """A WCNF file, with a `p` line if it is in the `legacy` format."""
    weighted, text = WCNF(), io.StringIO()
    weighted.soft, weighted.wght = [clause for clause, _ in soft], [weight for _, weight in soft]
    weighted.hard, weighted.nv, weighted.topw = hard.clauses, hard.size, sum(weighted.wght) + 1
    weighted.to_fp(text, comments=comments, format="legacy" if legacy else "mse22")
    return text.getvalue()
