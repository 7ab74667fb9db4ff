"""InfOCF's side of `inference.py`, which runs this under InfOCF's own interpreter.

Each line of input is a JSON job, and each line of output its CPU seconds and answers. A job that
takes more than its cap of CPU time ends the process.
"""

import json
import logging
import signal
import sys
import time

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

    for line in sys.stdin:
        base, queries, system, cap = json.loads(line)
        signal.setitimer(signal.ITIMER_PROF, cap)
        start = time.process_time()
        manager = InferenceManager(parse_belief_base(base), SYSTEMS[system])
        results = manager.inference(parse_queries(queries))
        seconds = time.process_time() - start
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps([seconds, list(map(bool, results["result"]))]), flush=True)


if __name__ == "__main__":
    main()
