"""Whatever the input, nothing but an OcfError comes out."""

import copy
import json
import random
import re
from collections import Counter

from ocflogic import OcfError, Ranking, Signature, parse
from ocflogic.script.interpreter import Interpreter
from ocflogic.support.documents import checksum
from tests.cli.test_scripts import EVERY_STATEMENT
from tests.ranking.test_storage import VERSION_1

STRAY = [
    *'(){}[]|,:=!<>+*"\\#-.\n\0\t¬∀\u200b',
    *("for", "if", "sum", "forall", "xor", "inf", "X", "expect"),
    "\ud800",
    "..",
    "-1",
    "0",
    "9" * 30,
    "in",
    "true",
    "²",
    "٣",
    '""',
]
VALUES = [
    None,
    True,
    -1,
    0,
    2**70,
    1.5,
    "",
    "bool",
    "(bird | bird)",
    "_1",
    "scale",
    [],
    [[]],
    {},
    {"a": 1},
]


def mutated(text, chance):
    words = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(words) + 1)
        new = [chance.choice(STRAY + words)] * chance.randint(0, 1)
        words[start : start + chance.randint(0, 2)] = new
    return "".join(words)


def outcome(call, *arguments):
    try:
        call(*arguments)
    except OcfError as error:
        assert str(error).replace("\n", "").isprintable()  # noqa: PT017
        return "refused"
    return "accepted"


def test_formulas():
    domains = {"a": bool, "b": bool, "n": [1, 2, 3], "c": ["x", "y z"]}
    text = '(a -> not b <-> n in {1..2, 3} | c != "y z" or true)'
    chance = random.Random(1)
    outcomes = Counter(outcome(parse, mutated(text, chance), domains) for _ in range(5000))
    assert min(outcomes["accepted"], outcomes["refused"]) > 100


def test_sorts_and_arithmetic():
    signature = Signature(
        {("p", "s"): bool, ("n", range(3)): range(-1, 3), "c": "s", "d": "s"}, {"s": ["u", "v w"]}
    )
    texts = [
        'forall X, Y in s if X != Y and X = u: p(X) xor c = Y or d = (c) or p("v w")',
        "sum(2 * (n(I) > n(I + 1)) for I in {0..1} if I in {1}, p(u), n(0)) - 1 <= -n(2) * 3",
        "(exists I in {0..2}, J in {I + 1..2}: n(J) + I in {I..J, 7} | c in s)",
    ]

    def read(text):
        query = parse(text, signature)
        assert parse(str(query), signature) == query
        Ranking.uniform(signature).rank(query)

    chance = random.Random(4)
    outcomes = Counter(outcome(read, mutated(text, chance)) for text in texts * 2000)
    assert min(outcomes["accepted"], outcomes["refused"]) > 100


def test_scripts(tmp_path):
    lines = [line for line in EVERY_STATEMENT.splitlines() if not line.startswith(("pict", "post"))]
    chance, outcomes = random.Random(2), Counter()

    def run(interpreter, line):
        for answer in interpreter.run(line):
            str(answer), answer.data()

    for _ in range(20):
        interpreter = Interpreter(chance.choice(["table", "sat"]), folder=str(tmp_path))
        for line in lines:
            outcomes[outcome(run, interpreter, mutated(line, chance))] += 1
            outcome(run, interpreter, line)
    assert min(outcomes["accepted"], outcomes["refused"]) > 100


def test_weights_and_loops():
    head = "sort s = {1..3}\nvar p(s)\nvar n, m in {0..20}\nlet w(I) = 2 * I for I in s\n"
    lines = [
        "start weights { 3 * n + 20 - m: true  w(I) + 1: p(I) for I in s  sum(p(1), n): m > 2 }",
        "constrain c: n != m + I - J, p(I) -> p(J) for I, J in s if I < J and w(J) > 2",
    ]

    def run(line):
        list(Interpreter("sat").run(f"{head}{line}\nrank n = 3"))

    chance = random.Random(5)
    outcomes = Counter(outcome(run, mutated(line, chance)) for line in lines * 600)
    assert min(outcomes["accepted"], outcomes["refused"]) > 50


def test_saved_files(tmp_path):
    path, text = tmp_path / "k.json", VERSION_1.read_text("utf-8")
    chance, outcomes = random.Random(3), Counter()

    def use():
        ranking = Ranking.load(path, chance.choice([None, "sat"]))
        str(ranking), str(ranking.history), str(ranking.why("true")), str(ranking.undo(3))
        ranking.revise("true").save(path)

    for _ in range(300):
        path.write_text(mutated(text, chance), "utf-8", "surrogatepass")
        outcome(use)
        # With the checksum made to fit, the loader's own checks are all that is left.
        document = holder = json.loads(text)
        key = chance.choice(["engine", *["steps"] * 9])
        while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.9:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = copy.deepcopy(chance.choice(VALUES))
        path.write_text(json.dumps({**document, "sha256": checksum(document)}))
        outcomes[outcome(use)] += 1
    assert min(outcomes["accepted"], outcomes["refused"]) > 10
