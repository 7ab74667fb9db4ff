"""What `everything.py` times: each feature as a Python call and as statements of a script."""

import pickle
from collections.abc import Callable
from typing import NamedTuple

from ocflogic import BeliefBase, Ranking, parse
from ocflogic.ranking.revision import OPERATORS


class Inputs:
    """A revised ranking, and things to ask it."""

    def __init__(self, workload, chance, engine="auto"):
        self.workload = workload
        self.ranking = workload.ranking(engine)
        self.names = list(workload.domains)
        self.formulas = [" and ".join(workload.literals(chance, 2)) for _ in range(10)]
        self.formula = self.formulas[0]
        self.rules = ["({} | {})".format(*workload.literals(chance, 2)) for _ in range(10)]
        self.long_formula = " or ".join(
            " and ".join(workload.literals(chance, 2)) for _ in workload.conditionals
        )
        # No more rules than variables, or a random base would be contradictory.
        self.base = list(dict.fromkeys(workload.conditionals))[: len(self.names)]

    def base_script(self):
        return [*self.workload.script()[: len(self.names)], *(f"rule {r}" for r in self.base)]


class Feature(NamedTuple):
    python: Callable
    script: Callable | None = None
    alone: bool = False  # its script needs no history before it


def query(method, statement, inputs="formulas"):
    return Feature(
        lambda i: [getattr(i.ranking, method)(text) for text in getattr(i, inputs)],
        lambda i: [f"{statement} {text}" for text in getattr(i, inputs)],
    )


def change(python, statement):
    """A change, and a query after it so that nothing is left for later."""
    return Feature(
        lambda i: python(i.ranking, i).rank("true"), lambda i: [statement(i), "rank true"]
    )


def report(python, statement):
    return Feature(lambda i: str(python(i.ranking, i)), lambda i: [statement(i)])


def operator(name):
    return change(
        lambda k, i: k.revise(i.formula, operator=name),
        lambda i: f"revise {i.formula} operator {name}",
    )


def inference(system):
    def python(i):
        base = BeliefBase(i.ranking.signature, i.base)
        return [base.entails(rule, system=system) for rule in i.rules]

    def script(i):
        return [*i.base_script(), *(f"entails {rule} system {system}" for rule in i.rules)]

    return Feature(python, script, alone=True)


FEATURES = {
    "revise": Feature(lambda i: i.workload.ranking(), lambda i: i.workload.script(), alone=True),
    "parse": Feature(
        lambda i: str(parse(i.long_formula, i.ranking.signature)),
        lambda i: [f"let f = {i.long_formula}"],
    ),
    "sympy": Feature(
        lambda i: parse(parse(i.long_formula, i.ranking.signature).to_sympy(), i.ranking.signature)
    ),
    "to_bdd": Feature(lambda i: [parse(f, i.ranking.signature).to_bdd() for f in i.formulas]),
    "rank": query("rank", "rank"),
    "max_rank": query("max_rank", "maxrank"),
    "believes": query("believes", "believes", "rules"),
    "count": query("count", "count"),
    "worlds": report(lambda k, i: k.most_plausible(20), lambda i: "worlds limit 20"),
    "show": report(lambda k, i: k.table(), lambda i: "show"),
    "latex": report(lambda k, i: k.table().latex(), lambda i: "latex"),
    "beliefs": report(lambda k, i: repr(k.beliefs()), lambda i: "beliefs"),
    "plausible": report(lambda k, i: k.plausible_values(), lambda i: "plausible"),
    "why": report(lambda k, i: k.why(i.rules[0]), lambda i: f"why believes {i.rules[0]}"),
    "why max_rank": report(
        lambda k, i: k.why(i.formula, "max_rank"), lambda i: f"why maxrank {i.formula}"
    ),
    "history": report(lambda k, i: k.history, lambda i: "history"),
    "difference": report(lambda k, i: k.difference(), lambda i: "diff"),
    "picture": Feature(lambda i: i.ranking.picture().save("p.svg"), lambda i: ['picture "p.svg"']),
    "independent": report(
        lambda k, i: k.independent("x0", "x1", "x2"), lambda i: "independent x0 of x1 given x2"
    ),
    **{name: operator(name) for name in OPERATORS[3:]},
    "c_revise": change(
        lambda k, i: k.c_revise(i.rules[:2]), lambda i: f"crevise {' '.join(i.rules[:2])}"
    ),
    "contract": change(lambda k, i: k.contract(i.formula), lambda i: f"contract {i.formula}"),
    "condition": change(lambda k, i: k.condition(i.formula), lambda i: f"condition {i.formula}"),
    "marginalise": change(lambda k, i: k.marginalise(i.names[:2]), lambda i: "marginalise x0, x1"),
    "combine": change(lambda k, i: k.combine(k), lambda i: "remember k\ncombine k"),
    "undo": change(lambda k, i: k.undo(), lambda i: "undo"),
    "save": Feature(lambda i: i.ranking.save("out.json"), lambda i: ['save "out.json"']),
    "load": change(lambda k, i: Ranking.load("saved.json"), lambda i: 'load "saved.json"'),
    "pickle": Feature(lambda i: pickle.loads(pickle.dumps(i.ranking)).rank("true")),
    **{f"entails {system}": inference(system) for system in ("p", "z", "lex", "w", "c")},
}
