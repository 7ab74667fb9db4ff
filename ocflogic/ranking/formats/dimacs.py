"""Rankings from and to DIMACS files: CNF, and WCNF with or without its `p` line.

python-sat takes each line for one whole clause and checks nothing. So the text is first checked
and laid out that way, which also lets an error name its line.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import FALSE, TRUE, atom, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable, canonical, value_text
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.solvers.sat.clause_files import cnf_text, read_cnf, read_wcnf, wcnf_text
from ocflogic.solvers.sat.cnf import Cnf
from ocflogic.support import file_kinds, limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.files import Path, path_text, read_text, write_atomically
from ocflogic.syntax.parsing import unquote
from ocflogic.text import counted, shorten

_DIGITS = 4000  # python-sat reads and writes numbers with `int` and `str`
_HEADER = re.compile(
    rf"p\s+(w?cnf)\s+(\d{{1,18}})\s+(\d{{1,18}})(?:\s+(\d{{1,{_DIGITS}}}))?", re.A | re.I
)
_NUMBER = re.compile(rf"-?\d{{1,{_DIGITS}}}", re.A)
_NUMBERS = re.compile(rf"(?:h\s+)?(?:{_NUMBER.pattern}(?:\s+|$))++", re.A)
_NAME = re.compile(r"c\s+(\d{1,18})\s+(\S.*)", re.A)
_ONE_WORD = re.compile(r'"(?:[^"\\]|\\.)+"|[^\s"]+')


class _Line(NamedTuple):
    offset: int
    text: str


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text, file
        self._comments: list[tuple[int, _Line]] = []
        self._body: list[_Line] = []
        self._header: re.Match[str] | None = None
        for match in re.finditer(r"\S(?:.*\S)?", text):
            line = _Line(match.start(), " ".join(match[0].split()))
            if line.text == "%":  # SATLIB's end mark
                break
            if named := _NAME.fullmatch(match[0]):
                self._comments.append((int(named[1]), _Line(line.offset, named[2])))
            elif line.text[0] in "pP":
                self._read_header(line)
            elif line.text[0] not in "cC":
                self._body.append(line)

    def weighted_sum(self) -> tuple[Signature, WeightedSum]:
        header = self._header
        is_weighted = header[1].lower() == "wcnf" if header else _is_wcnf(self._file, self._body)
        if header is None and not (self._body or self._comments):
            raise OcfError("the file is empty").in_file(self._file)
        if header is None and not is_weighted:
            cause = "there is no line 'p cnf VARIABLES CLAUSES'; only a .wcnf file may do without"
            raise OcfError(cause).in_file(self._file)
        lines = list(self._clauses(is_weighted))
        if header and len(lines) != int(header[3]):
            cause = (
                f"this announces {counted(int(header[3]), 'clause')}, but there are {len(lines)}"
            )
            raise self._error(cause, self._header_line)
        if is_weighted:
            top = int(header[4]) if header and header[4] else math.inf
            hard, soft, highest = read_wcnf(lines, top)
        else:
            hard, soft, highest = read_cnf(lines)
        signature = self._signature(
            int(header[2]) if header else max([highest, *self._all_named()])
        )
        atoms = [TRUE, *map(atom, signature.variables)]
        literals = atoms + [~one for one in reversed(atoms[1:])]  # so that −3 indexes ¬x3
        terms: dict[CostTerm, int] = {}
        add_terms(terms, ((conjunction([literals[-x] for x in c]), w) for c, w in soft))
        possible = conjunction(disjunction([literals[x] for x in clause]) for clause in hard)
        return signature, WeightedSum(possible, TRUE, terms)

    def _read_header(self, line: _Line) -> None:
        if self._header or self._body:
            raise self._error("there must be one 'p' line, before all clauses", line)
        self._header, self._header_line = _HEADER.fullmatch(line.text), line
        if self._header is None:
            raise self._error("expected 'p cnf VARIABLES CLAUSES', or 'p wcnf' and these", line)

    def _clauses(self, is_weighted: bool) -> Iterator[str]:
        """Each clause on a line of its own."""
        most = min(int(self._header[2]), limits.VARIABLES) if self._header else limits.VARIABLES
        clause: list[str] = []
        for line in self._body:
            if not _NUMBERS.fullmatch(line.text):
                bad = next(w for w in line.text.split() if not _NUMBER.fullmatch(w))
                raise self._error(f"expected a whole number, not '{shorten(bad)}'", line)
            for word in line.text.split():
                if is_weighted and not clause:
                    if word[0] == "-":
                        raise self._error("a weight must not be negative", line)
                elif word == "h":
                    cause = "the clause before lacks its 0" if clause else "'h' needs a WCNF file"
                    raise self._error(cause, line)
                elif not (number := abs(int(word))):
                    yield " ".join([*clause, "0"])
                    clause = []
                    continue
                elif number > most:
                    raise self._error(f"variable {shorten(word)} is past the last, {most:,}", line)
                clause.append(word)
            if clause and is_weighted:  # the next weight would pass for a literal
                break
        if clause:
            raise self._error("this clause does not end in 0; is the file cut off?", line)

    def _all_named(self) -> list[int]:
        """Without a `p` line, a list of names from 1 on declares variables that no clause has."""
        numbers = [number for number, _ in self._comments]
        return numbers if numbers == list(range(1, len(numbers) + 1)) else []

    def _signature(self, count: int) -> Signature:
        if count > limits.VARIABLES:
            cause = f"there are more than {limits.VARIABLES:,} variables, which is the limit"
            raise TooLarge(cause).in_file(self._file)
        comments = {number: line for number, line in self._comments if 0 < number <= count}
        # Several words are a remark, as in "c 20 variables in all", unless all are named so.
        if len(comments) < count:
            comments = {n: line for n, line in self._comments if _ONE_WORD.fullmatch(line.text)}
        numbers: dict[str, int] = {}
        for number in range(1, count + 1):
            name = comments[number].text if number in comments else f"x{number}"
            name = canonical(unquote(name) if _ONE_WORD.fullmatch(name) else name)
            if (first := numbers.setdefault(name, number)) != number:
                cause = f"the variables {first} and {number} are both named '{shorten(name)}'"
                raise self._error(cause, comments.get(number) or comments[first])
        return Signature(list(numbers))

    def _error(self, cause: str, line: _Line) -> OcfError:
        return OcfError(cause).at(self._text, line.offset, self._file)


def _is_wcnf(file: str, body: Sequence[_Line]) -> bool:
    return file.lower().endswith(".wcnf") or any(line.text[0] == "h" for line in body)


def read_dimacs(path: Path) -> tuple[Signature, WeightedSum]:
    """The variables of a file, and its hard and soft clauses."""
    return _Reader(read_text(path), path_text(path)).weighted_sum()


def write_dimacs(
    path: Path, signature: Signature, ranks: WeightedSum, is_flat: Callable[[], bool], legacy: bool
) -> None:
    """Write clauses whose costs are the ranks, but for a constant."""
    cnf = Cnf(signature.variables)
    cnf.require(ranks.finite)
    if path_text(path).lower().endswith(".cnf"):
        if ranks.finite is not FALSE and not is_flat():
            raise OcfError("a .cnf file has no weights; to keep the ranks, name it *.wcnf")
        text = cnf_text(cnf, _names(cnf))
    else:
        soft = [pair for term, w in ranks.terms.items() for pair in _soft_clauses(cnf, term, w)]
        if sum(weight for _, weight in soft) + 1 >= 10**_DIGITS:
            raise TooLarge(f"a weight in a DIMACS file has {_DIGITS:,} digits at most")
        text = wcnf_text(cnf, soft, _names(cnf), legacy)
    write_atomically(path, text, file_kinds.DIMACS)


def _soft_clauses(cnf: Cnf, term: CostTerm, weight: int) -> Iterator[tuple[Sequence[int], int]]:
    if weight < 0:
        term, weight = ~term, -weight
    if isinstance(term, CostTable):
        cells = zip(cnf.cells(term.variables), term.costs.ravel().tolist(), strict=True)
        yield from ((clause, cost * weight) for clause, cost in cells if cost)
    elif term.variables:
        yield cnf.clause(~term), weight


def _names(cnf: Cnf) -> list[str]:
    names = {
        x: _value_name(v, i) for v, xs in cnf.values.items() for i, x in enumerate(xs) if x > 0
    }
    prefix = "_gate"
    while any(name.startswith(prefix) for name in names.values()):
        prefix = "_" + prefix
    written = (names.get(number, f"{prefix}{number}") for number in range(1, cnf.size + 1))
    quoted = (n if n.isprintable() and not {" ", '"'} & set(n) else json.dumps(n) for n in written)
    return [f"c {number} {name}" for number, name in enumerate(quoted, 1)]


def _value_name(variable: Variable, index: int) -> str:
    value = value_text(variable.values[index])
    return variable.name if variable.is_boolean else f"{variable.name}={value}"
