"""The program that runs toulbar2: a line of JSON for each problem, and one for each answer.

It is started by its path and imports nothing of ocflogic.
"""

import json
import os
import sys


def main() -> None:
    """Answer until standard input ends."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the solver may print
    import pytoulbar2

    for line in sys.stdin:
        sizes, factors, top, backtracks = json.loads(line)
        network = pytoulbar2.CFN(top)
        network.Option.backtrackLimit = backtracks
        for number, size in enumerate(sizes):
            network.AddVariable(f"x{number}", range(size))
        for scope, costs in factors:
            network.AddFunction(scope, costs)
        found = network.Solve()
        # At the limit it returns what it has, without saying that this is unproven.
        is_proven = network.GetNbBacktracks() < backtracks
        print(json.dumps([is_proven, found and found[0]]), file=answers, flush=True)


if __name__ == "__main__":
    main()
