"""One case of `inference.py stalls`, on whichever version of ocflogic is on the path.

The input is a JSON job, and the output its CPU seconds and answer. Without a query, the job is to
make the system's ranking. A job that takes more than its cap of CPU time ends the process.
"""

import importlib
import json
import sys

from inference_cap import capped

from ocflogic import BeliefBase


def answer(text, query, system):
    base = BeliefBase.from_text(text)
    return base.entails(query, system) if query else base.ranking(system).believes(base.rules[-1])


def main():
    text, query, system, cap = json.load(sys.stdin)
    importlib.import_module("z3")
    small = BeliefBase.from_text(
        f"signature {','.join(f'a{i}' for i in range(30))} conditionals {{}}"
    )
    small.ranking(system).believes(small.parse_queries("(a0)")[0].conditional)
    print(json.dumps(capped(cap, answer, text, query, system)))


if __name__ == "__main__":
    main()
