"""Reading Bayesian networks with pyAgrum, and turning their probabilities into ranks."""

import math
import os
import re
import tempfile
import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.signature import Signature
from ocflogic.ranking.tables import cell_text
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, path_text, read_text
from ocflogic.support.optional import require
from ocflogic.text import shorten

# By ending, the method of pyAgrum's BayesNet that reads it. Its `loadBN` would also unpickle.
READERS = {
    "bif": "loadBIF",
    "xdsl": "loadXDSL",
    "net": "loadNET",
    "dsl": "loadDSL",
    "bifxml": "loadBIFXML",
    "uai": "loadUAI",
}
_SUM_TOLERANCE = 0.011  # three times 0.33 passes
_SINGLE_PRECISION = 2e-7
_TOO_SMALL = re.compile(
    r"(?<![\w.])0*(?:[1-9][\d.]*|\.0*[1-9]\d*)[eE]-0*(?:3[89]|[4-9]\d|[1-9]\d\d+)\b"
)
# In BIF, names and values stand after `variable`, in the braces of a type, and in parentheses.
_BIF_PART = re.compile(
    r'//[^\n]*|/\*.*?\*/|\bproperty\b[^;]*;|\bnetwork\s+(?P<title>"[^"]*"|[^\s{]+)'
    r'|\bvariable\s+(?P<name>"[^"]*"|[^\s{]+)|\]\s*\{(?P<values>[^{}]*)\}|\((?P<head>[^()]*)\)',
    re.DOTALL,
)
_BIF_WORD = re.compile(r'"[^"]*"|[^\s,|]+')
_COMPLAINT = re.compile(r":(\d+): *\d+ : (?:error|warning) : ([^\n]*)")

Tables = dict[str, tuple[list[str], NDArray[np.float64]]]


def network_format(name: str) -> str | None:
    """The ending that marks a file as a Bayesian network, if it has one."""
    ending = name.lower().removesuffix(".gz").rpartition(".")[2]
    return ending if ending in READERS else None


def read_bayesian_network(path: Path, epsilon: float) -> tuple[Signature, Tables]:
    """The variables of a file, and the parents and the ranks of each."""
    if not isinstance(epsilon, Real) or not 0 < epsilon < 1:
        raise OcfError(f"epsilon must lie between 0 and 1, but is {shorten(repr(epsilon))}")
    name = path_text(path)
    try:
        network, meanings = _parsed(name)
        nodes = sorted(network.nodes())

        def meant(word: str) -> str:
            return meanings.get(word, word)

        variables = [network.variable(node) for node in nodes]
        signature = Signature({meant(v.name()): list(map(meant, v.labels())) for v in variables})
        tables = {}
        for table in map(network.cpt, nodes):
            *parents, child = names = [meant(word) for word in reversed(table.names)]
            probabilities = table.toarray()
            _check_rows(signature, names, probabilities)
            tables[child] = parents, _ranks(probabilities, float(epsilon))
    except OcfError as error:
        raise error.in_file(name) from None
    return signature, tables


def _parsed(name: str) -> tuple[Any, dict[str, str]]:
    """pyAgrum's network, and what the words stand for that were put in the place of others."""
    ending = network_format(name)
    if ending is None:
        raise OcfError(f"a network's file name must end in .{', .'.join(READERS)}, or that and .gz")
    text = read_text(name, gzipped=name.lower().endswith(".gz"))
    if tiny := _TOO_SMALL.search(text):
        cause = "the reader would take so small a probability for 0; the least is 1e-37"
        raise OcfError(cause).at(text, tiny.start())
    plain, meanings = _with_plain_words(text) if ending == "bif" else (text, {})
    with warnings.catch_warnings():
        # Its import warns, and crashes the process where warnings are errors.
        warnings.simplefilter("ignore", DeprecationWarning)
        gum = require("pyagrum", "networks")
    network = gum.BayesNet()
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, f"network.{ending}")
        with open(copy, "w", encoding="utf-8") as file:
            file.write(plain)
        try:
            # What it merely warns of, such as a row that is too long, is damage too.
            complaints = getattr(network, READERS[ending])(copy) or ""
            if not _COMPLAINT.search(complaints) and network.size():
                return network, meanings
        except (gum.GumException, ValueError, RuntimeError) as error:
            complaints = str(error)
    if first := _COMPLAINT.search(complaints):
        before = text.split("\n")[: int(first[1]) - 1]
        cause = f"the network is damaged: {first[2].strip()}"
        raise OcfError(cause).at(text, min(len(text), sum(map(len, before)) + len(before)))
    reason = complaints.replace(copy, name).removeprefix("[pyAgrum] ").partition("\n")[0]
    raise OcfError(f"the network is damaged: {shorten(reason, 300) or 'it has no variable'}")


def _with_plain_words(text: str) -> tuple[str, dict[str, str]]:
    """pyAgrum refuses words such as `<5` or `Asy/Patch`, so each gets a stand-in on its line."""
    stand_ins: dict[str, str] = {}

    def stand_in(word: re.Match[str]) -> str:
        return stand_ins.setdefault(word[0].strip('"'), f"w{len(stand_ins)}")

    def rewrite(part: re.Match[str]) -> str:
        if part.lastgroup is None:  # a comment or a property
            return "\n" * part[0].count("\n")
        start, end = part.span(part.lastgroup)
        words = _BIF_WORD.sub(stand_in, text[start:end])
        return text[part.start() : start] + words + text[end : part.end()]

    return _BIF_PART.sub(rewrite, text), {new: old for old, new in stand_ins.items()}


def _check_rows(signature: Signature, names: list[str], probabilities: NDArray[np.float64]) -> None:
    sums = probabilities.sum(axis=-1)
    fine = (abs(sums - 1) <= _SUM_TOLERANCE) & (probabilities >= 0).all(axis=-1)
    if not fine.all():
        position = tuple(np.argwhere(~fine)[0])
        row = cell_text(signature.choose(names[:-1]), position)
        subject = f"the probabilities of '{shorten(names[-1])}'" + f" given {row}" * bool(row)
        if probabilities[position].min() < 0:
            raise OcfError(f"{subject} must not be negative")
        raise OcfError(f"{subject} sum to {sums[position]:.4g}, not to 1")


def _ranks(probabilities: NDArray[np.float64], epsilon: float) -> NDArray[np.float64]:
    # A power of ε may have been stored as slightly more than it is.
    with np.errstate(divide="ignore"):
        ranks = np.floor((np.log(probabilities) - _SINGLE_PRECISION) / math.log(epsilon)).clip(0)
    lowered: NDArray[np.float64] = ranks - ranks.min(axis=-1, keepdims=True)
    return lowered
