"""What the parser's own driver and the stored tables buy over Lark's parser."""

import random
import sys

import lark
from measure import command_cost, cpu_time, duration, print_table

from ocflogic import Signature, parse
from ocflogic.syntax.builder import FormulaBuilder
from ocflogic.syntax.tables import grammar_folder

SIGNATURE = Signature({**{f"a{i}": bool for i in range(100)}, "n": range(100), "m": range(100)})
GRAMMAR = f"{grammar_folder()}/formula.lark"


class Building:
    """Lets Lark call our builder while it parses, which is its fastest way."""

    def __init__(self):
        self._builder = FormulaBuilder(SIGNATURE.by_name)

    def __getattr__(self, rule):
        method = getattr(self._builder, rule)
        return lambda parts: method(*[p.value if type(p) is lark.Token else p for p in parts])


def main():
    chance = random.Random(1)

    def clause():
        return " or ".join(f"{'not ' * chance.randrange(2)}a{chance.randrange(100)}" for _ in "123")

    jobs = {
        "5,000 conditionals": [f"({clause()} | n = {i % 100})" for i in range(5000)],
        "5,000 comparisons": [f"2 * n + {i} <= m - sum(a1, a{i % 100})" for i in range(5000)],
        "one formula of 20,000 clauses": [" and ".join(f"({clause()})" for _ in range(20_000))],
    }
    theirs = lark.Lark.open(
        GRAMMAR, parser="lalr", start="query", transformer=Building(), maybe_placeholders=False
    )
    rows = []
    for name, texts in jobs.items():
        assert theirs.parse(texts[0]) == parse(texts[0], SIGNATURE)
        own = cpu_time(lambda texts=texts: len([parse(text, SIGNATURE) for text in texts]))[0]
        larks = cpu_time(lambda texts=texts: len([theirs.parse(text) for text in texts]))[0]
        rows.append((name, own, larks))
    program = "from ocflogic.syntax.tables import *; {}_tables('script', ['statement'])"
    starts = (
        min(command_cost([sys.executable, "-c", program.format(how)])[1] for _ in range(3))
        for how in ("stored", "build")
    )
    rows.append(("a process that gets ready to read scripts", *starts))
    print_table(
        ["job", "ours", "Lark's", "faster by"],
        [(name, duration(a), duration(b), f"{b / a:.1f}×") for name, a, b in rows],
    )


if __name__ == "__main__":
    main()
