"""Find the faulty gate of a 32-bit adder from what it outputs.

A gate works or is stuck at 0 or 1, and each fault adds 1 to a world's rank. Every test of the
circuit brings wires of its own, while the gates stay the same.
"""

import operator
import random

from ocflogic import Ranking, Signature, forall

BITS = range(32)
STATES = ["ok", "stuck0", "stuck1"]
# Each gate drives the wire of its name. The operators work on bits and on formulas alike.
GATES = {
    (name, i): (law, *inputs)
    for i in BITS
    for name, law, *inputs in [
        ("half", operator.xor, ("a", i), ("b", i)),
        ("out", operator.xor, ("half", i), ("carry", i - 1)),
        ("both", operator.and_, ("a", i), ("b", i)),
        ("passed", operator.and_, ("half", i), ("carry", i - 1)),
        ("carry", operator.or_, ("both", i), ("passed", i)),
    ]
}
OUTPUTS = [*(("out", i) for i in BITS), ("carry", BITS[-1])]
PARTS = Signature({("state", ("half", "out", "both", "passed", "carry"), BITS): STATES})


def run_circuit(a, b, faults):
    """The wires that can be seen from outside."""
    wires = {(x, i): n >> i & 1 for x, n in (("a", a), ("b", b)) for i in BITS}
    wires["carry", -1] = 0
    for gate, (law, left, right) in GATES.items():
        wires[gate] = faults.get(gate, law(wires[left], wires[right]))
    return {wire: v for wire, v in wires.items() if wire not in GATES or wire in OUTPUTS}


def learn(ranking, seen, test):
    """Add one test's wires, the gates' laws on them, and what was seen."""
    wires = Signature([(name, (i,), (test,)) for name, i in {**GATES, **seen}])
    wire = {key: wires.atom(*key, test) for key in {**GATES, **seen}}
    laws = []
    for gate, (law, left, right) in GATES.items():
        state = PARTS.term("state", *gate)
        works = (state == "ok") & law(wire[left], wire[right])
        laws.append(wire[gate].iff(works | (state == "stuck1")))
    observed = forall(wire[key] if value else ~wire[key] for key, value in seen.items())
    return ranking.extend(wires).constrain(forall(laws)).condition(observed)


def diagnoses(ranking):
    """The most plausible sets of faults."""
    for world, rank in ranking.worlds(over="state"):
        if rank > 0:
            return
        yield ", ".join(f"{gate} = {state}" for gate, state in world.items() if state != "ok")


def main():
    chance = random.Random(7)
    faults = {("half", 17): 1}
    ranking = Ranking.from_weights(PARTS, {PARTS.term("state", *gate) != "ok": 1 for gate in GATES})
    for test in range(1, 7):
        a, b = chance.getrandbits(len(BITS)), chance.getrandbits(len(BITS))
        seen = run_circuit(a, b, faults)
        shown = sum(seen[wire] << i for i, wire in enumerate(OUTPUTS))
        ranking = learn(ranking, seen, test)
        suspects = sorted(diagnoses(ranking))
        print(f"{a} + {b} is off by {shown - a - b}: {' | '.join(suspects) or 'no fault'}")
    print(f"{len(ranking.signature)} variables; diagnosis: {' | '.join(suspects)}")


if __name__ == "__main__":
    main()
