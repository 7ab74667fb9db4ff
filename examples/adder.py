"""Find the faulty gate of a 32-bit adder from what it outputs.

A gate works or is stuck at 0 or 1, and each fault adds 1 to a world's rank. Every test of the
circuit brings wires of its own, while the gates stay the same.
"""

import random

from ocflogic import Ranking

BITS = 32
STATES = ["ok", "stuck0", "stuck1"]
LAWS = {"xor": "not ({} <-> {})", "and": "{} and {}", "or": "{} or {}"}
OPERATIONS = {"xor": int.__xor__, "and": int.__and__, "or": int.__or__}
# Each gate drives the wire of its name.
GATES = {
    f"{name}{i}": (kind, *inputs)
    for i in range(BITS)
    for name, kind, *inputs in [
        ("half", "xor", f"a{i}", f"b{i}"),
        ("sum", "xor", f"half{i}", f"carry{i - 1}" if i else "start"),
        ("both", "and", f"a{i}", f"b{i}"),
        ("passed", "and", f"half{i}", f"carry{i - 1}" if i else "start"),
        ("carry", "or", f"both{i}", f"passed{i}"),
    ]
}
OUTPUTS = [*(f"sum{i}" for i in range(BITS)), f"carry{BITS - 1}"]


def run_circuit(a, b, faults):
    """The wires that can be seen from outside."""
    wires = {f"{x}{i}": n >> i & 1 for x, n in (("a", a), ("b", b)) for i in range(BITS)}
    wires["start"] = 0
    for gate, (kind, left, right) in GATES.items():
        wires[gate] = faults.get(gate, OPERATIONS[kind](wires[left], wires[right]))
    return {wire: bool(v) for wire, v in wires.items() if wire not in GATES or wire in OUTPUTS}


def learn(ranking, seen, test):
    """Add one test's wires, the gates' laws on them, and what was seen."""
    wire = {name: f"{name}_{test}" for name in [*GATES, *seen]}
    laws = [
        f"({gate} = ok -> ({wire[gate]} <-> {LAWS[kind].format(wire[left], wire[right])}))"
        f" and ({gate} = stuck0 -> not {wire[gate]}) and ({gate} = stuck1 -> {wire[gate]})"
        for gate, (kind, left, right) in GATES.items()
    ]
    wired = ranking.extend(list(wire.values())).constrain(" and ".join(laws))
    return wired.condition({wire[name]: value for name, value in seen.items()})


def diagnoses(ranking):
    """The most plausible sets of faults."""
    for world, rank in ranking.worlds(over=GATES):
        if rank > 0:
            return
        yield ", ".join(f"{gate} {state}" for gate, state in world.items() if state != "ok")


def main():
    chance = random.Random(7)
    faults = {"half17": 1}
    ranking = Ranking.from_weights(dict.fromkeys(GATES, STATES), {f"{g} != ok": 1 for g in GATES})
    for test in range(1, 7):
        a, b = chance.getrandbits(BITS), chance.getrandbits(BITS)
        seen = run_circuit(a, b, faults)
        shown = sum(seen[wire] << i for i, wire in enumerate(OUTPUTS))
        ranking = learn(ranking, seen, test)
        suspects = sorted(diagnoses(ranking))
        print(f"{a} + {b} is off by {shown - a - b}: {' | '.join(suspects) or 'no fault'}")
    print(f"{len(ranking.signature)} variables; diagnosis: {' | '.join(suspects)}")


if __name__ == "__main__":
    main()
