"""What the hand-written parts of inference buy over libraries. `inference.py` runs these."""

from functools import partial
from unittest import mock

import z3
from inference_bases import doubling
from measure import cpu_time, duration, print_table

from ocflogic import BeliefBase
from ocflogic.inference.systems.c import subproblem
from ocflogic.solvers.arithmetic.simplex import Inequalities
from ocflogic.solvers.arithmetic.smt import declare_nonnegative, total


def number(value):
    return str(value) if value >= 0 else f"(- {-value})"


class Z3Inequalities:
    """The same job done by z3, with one context for all problems and no thread of its own.

    z3 gives no Farkas multipliers, so after a contradiction they take a second linear problem.
    """

    def __init__(self):
        self.solver, self.rows, self.declared = z3.SimpleSolver(), [], set()

    def add(self, terms, least):
        self.rows.append((terms, least))
        new = [declare_nonnegative(f"x{key}", "Real") for key in terms.keys() - self.declared]
        self.declared.update(terms)
        summed = total(f"(* {number(factor)} x{key})" for key, factor in terms.items())
        self.solver.from_string("".join(new) + f"(assert (>= {summed} {least}))")

    def contradiction(self):
        if self.solver.check() == z3.sat:
            return None
        rows = list(enumerate(self.rows))
        commands = [declare_nonnegative(f"y{i}", "Real") for i, _ in rows]
        for key in self.declared:
            column = (f"(* {number(terms[key])} y{i})" for i, (terms, _) in rows if key in terms)
            commands.append(f"(assert (<= {total(column)} 0))")
        bound = total(f"(* {least} y{i})" for i, (_, least) in rows)
        self.solver = z3.SimpleSolver()
        self.solver.from_string("".join(commands) + f"(assert (>= {bound} 1))")
        assert self.solver.check() == z3.sat
        return self.solution()

    def solution(self):
        """The model as text, which is the quickest way out of z3. Reading it is not counted."""
        return self.solver.model().sexpr()


def recorded_problems(questions):
    """The calls that c-inference makes on each of its linear problems."""
    problems = []

    class Recording(Inequalities):
        def __init__(self, spend):
            super().__init__(spend)
            problems.append([])

        def add(self, terms, least):
            problems[-1].append((terms, least))
            super().add(terms, least)

        def contradiction(self):
            problems[-1].append(None)
            return super().contradiction()

    with mock.patch.object(subproblem, "Inequalities", Recording):
        for base, query in questions:
            base.entails(query, "c")
    return problems


def replay(problems, make):
    verdicts = []
    for calls in problems:
        inequalities = make()
        for call in calls:
            if call is not None:
                inequalities.add(*call)
                continue
            verdicts.append(inequalities.contradiction() is None)
            if verdicts[-1]:
                inequalities.solution()
    return verdicts


def simplex(options):
    """The linear problems of c-inference, with solutions and Farkas multipliers: z3 / simplex."""

    def public(size):
        for index in range(options.count):
            base = BeliefBase.load(options.bases / f"randomTest_{size}_{index}.cl")
            queries = base.load_queries(options.bases / f"randomQueries_{size}_{index}.clq")
            yield from ((base, query) for query in queries)

    def row(name, questions):
        problems = recorded_problems(questions)
        theirs, expected = cpu_time(partial(replay, problems, Z3Inequalities))
        ours, found = cpu_time(partial(replay, problems, partial(Inequalities, lambda _: None)))
        assert found == expected
        return [name, len(found), f"{duration(theirs)} / {duration(ours)} = {theirs / ours:.0f}×"]

    earlier = ",".join(f"a{i},!b{i}" for i in range(15))
    steep = BeliefBase.from_text(doubling(16)), f"(x | (x,{earlier}) ; (!x,a15,!b15))"
    cases = [(f"CLKR {size}", public(size)) for size in ("80_120", "80_160")]
    cases.append(("impacts up to 2^15", [steep]))
    print_table(["bases", "checks", "time"], (row(*case) for case in cases))


def reader(options):
    """Reading a `.cl` file: through the grammar / through the loop for plain files."""

    def row(size):
        files = sorted(options.bases.glob(f"randomTest_{size}_*.cl"))[: options.count]
        texts = [file.read_text() for file in files]

        def read(ending):  # a comment sends a file to the grammar
            return sum(len(BeliefBase.from_text(text + ending)) for text in texts)

        slow, quick = (min(cpu_time(partial(read, e))[0] for _ in range(5)) for e in ("//", ""))
        times = f"{duration(slow / len(texts))} / {duration(quick / len(texts))}"
        return [size.replace("_", ", "), f"{times} = {slow / quick:.1f}×"]

    print_table(["atoms, rules", "time"], map(row, ["10_10", "120_200"]))
