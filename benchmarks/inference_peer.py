"""InfOCF's side of `inference.py`, which runs this under InfOCF's own interpreter.

Each line of input is a JSON job, and each line of output its CPU seconds and answers. A job that
takes more than its cap of CPU time ends the process.
"""

import json
import logging
import sys

from inference_cap import capped

SYSTEMS = {
    "p": "p-entailment",
    "z": "system-z",
    "lex": "lex_inf",
    "w": "system-w",
    "c": "c-inference",
}


def main():
    logging.disable()
    # This folder has an inference.py of its own, which would hide InfOCF's package.
    del sys.path[0]
    from inference.inference_manager import InferenceManager
    from parser.Wrappers import parse_belief_base, parse_queries

    def answer(base, queries, system):
        manager = InferenceManager(parse_belief_base(base), SYSTEMS[system])
        return list(map(bool, manager.inference(parse_queries(queries))["result"]))

    for line in sys.stdin:
        *job, cap = json.loads(line)
        print(json.dumps(capped(cap, answer, *job)), flush=True)


if __name__ == "__main__":
    main()
