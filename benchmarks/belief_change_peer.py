"""The side of `belief_change.py` that runs in formal-belief-set's interpreter."""

import json
import sys
import time
from itertools import product

from belief_set import agm, iterated, language

CHANGES = {
    "spohn": lambda state, p: state.conditionalize(p, firmness=1),
    "darwiche-pearl": lambda state, p: agm.revise(state, p).state,
    "lexicographic": lambda state, p: iterated.lexicographic_revise(state, p).state,
    "restrained": lambda state, p: iterated.restrained_revise(state, p).state,
    "contraction": lambda state, p: agm.full_meet_contract(state, p).state,
}


def formula(cubes):
    def literal(name, value):
        return language.Atom(name) if value else language.negate(language.Atom(name))

    return language.disjunction(*(language.conjunction(*(literal(*x) for x in c)) for c in cubes))


def main():
    job = json.load(sys.stdin)
    names = [f"x{i}" for i in range(job["variables"])]
    worlds = [
        frozenset(name for name, value in zip(names, values, strict=True) if value)
        for values in product((False, True), repeat=len(names))
    ]
    terms = [(formula([cube]), weight) for cube, weight in job["weights"]]
    ranks = {world: sum(w for term, w in terms if term.evaluate(world)) for world in worlds}
    state = agm.SpohnEpistemicState.from_ranks(frozenset(names), ranks)
    start = time.process_time()
    for cubes in job["inputs"]:
        state = CHANGES[sys.argv[1]](state, formula(cubes))
    print(json.dumps([time.process_time() - start, [state.ranks[world] for world in worlds]]))


if __name__ == "__main__":
    main()
