"""What `everything.py` times: each feature as a Python call and as statements of a script."""

import pickle
import random
from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ocflogic import BeliefBase, Network, Ranking, Signature, check_postulates, parse, total
from ocflogic.features import FeatureRanking, Recogniser
from ocflogic.inference import random_base
from ocflogic.ranking.operators.table import OPERATORS
from ocflogic.rl import CliffWalk, SelectiveAgent, Shield, Task, evaluate, train
from ocflogic.rl.experiments import Setting, run_experiment
from ocflogic.script.interpreter import Interpreter


class Inputs:
    """A revised ranking, and things to ask it."""

    def __init__(self, workload, chance):
        self.workload = workload
        self.ranking = workload.ranking()
        self.names = list(workload.domains)
        self.formulas = [" and ".join(workload.literals(chance, 2)) for _ in range(10)]
        self.formula = self.formulas[0]
        self.rules = ["({} | {})".format(*workload.literals(chance, 2)) for _ in range(10)]
        cubes = [" and ".join(workload.literals(chance, 2)) for _ in workload.conditionals]
        self.long_formula = " or ".join(cubes)
        # No first values, so that no row loses all its worlds to lower ones.
        rows = {tuple(sorted(chance.sample(self.names, 2))): None for _ in cubes}
        self.table = [
            (" and ".join(map(workload.last_value, pair)), n % 10) for n, pair in enumerate(rows)
        ]
        self.size = len(workload.conditionals)
        counted = workload.literals(chance, min(12, len(self.names)))
        self.sums = [f"sum({', '.join(counted)}) >= {least}" for least in (2, 6, 9)]
        # Random rules may contradict each other, but not those that one world keeps.
        ((world, _),) = self.ranking.most_plausible()
        rules = {text: parse(text, self.ranking.signature) for text in workload.conditionals}
        self.base = [text for text, rule in rules.items() if not rule.falsified.holds(world)]

    def base_script(self):
        return [*self.workload.script()[: len(self.names)], *(f"rule {r}" for r in self.base)]


class Feature(NamedTuple):
    python: Callable
    script: Callable | None = None
    alone: bool = False  # its script needs no history before it
    command: Callable | None = None  # the arguments, for a command other than `run`
    shapeless: bool = False  # it depends on the size only, so one shape is enough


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


def on_base(python, statements, command=None):
    return Feature(
        lambda i: python(BeliefBase(i.ranking.signature, i.base), i),
        lambda i: [*i.base_script(), *statements(i)],
        alone=True,
        command=command,
    )


def inference(system, mode=None):
    options = {"system": system} | ({"mode": mode} if mode else {})

    def infer(i):
        Path("base.ocf").write_text("\n".join(i.base_script()))
        Path("queries.clq").write_text("\n".join(i.rules))
        return ["infer", "base.ocf", "queries.clq", *(f"--{k}={v}" for k, v in options.items())]

    return on_base(
        lambda base, i: [base.entails(rule, **options) for rule in i.rules],
        lambda i: [
            f"entails {rule} system {system}" + f" mode {mode}" * bool(mode) for rule in i.rules
        ],
        infer,
    )


def base_ranking(kind):
    return on_base(
        lambda base, i: base.ranking(kind).rank(i.formula),
        lambda i: [f"start system {kind}", f"rank {i.formula}"],
    )


def feature_entailment(i):
    chance, ranking = random.Random(0), FeatureRanking({"action": range(4)})
    for _ in i.workload.conditionals:
        seen = {f"f{chance.randrange(10_000)}" for _ in range(25)}
        ranking = ranking.revise(f"action = {chance.randrange(4)}", given=seen)
        ranking.most_plausible(seen)


def recognition(i):
    chance, reader = random.Random(0), Recogniser({"label": range(10)})
    for _ in range(10 * i.size):
        label = chance.randrange(10)
        reader.learn({chance.randrange(100 * label, 100 * label + 400) for _ in range(25)}, label)
    str(reader.why(range(25))), reader.ranking(range(25)).rank("label = 3")


def advised_agent(i):
    task = Task(CliffWalk())
    agent = SelectiveAgent(task, advice="action = east", never="action = west")
    train(agent, task, i.size, seed=0)
    return evaluate(agent, task, 10, seed=0), agent.rules()


def shielded_walk(i):
    shield = Shield(Task(CliffWalk()), never="action = west")
    for episode in range(i.size):
        _, info = shield.reset(seed=episode)
        for _ in range(10):
            info = shield.step(int(info["action_mask"].argmax()))[-1]


def at_most_five(i):
    signature = Signature([("on", range(i.size))])
    few = total(signature.atom("on", x) for x in range(i.size)) <= 5
    return Ranking.uniform(signature).constrain(few).count()


def zoo(i):
    return [
        f"sort animal = {{1..{i.size}}}",
        "var bird(animal), penguin(animal), flies(animal)",
        "rule flight: (flies(X) | bird(X)) for X in animal",
        "rule (not flies(X) | penguin(X)) strength 2 for X in animal",
        "fact penguin(X) -> bird(X) for X in animal",
        "check",
        "explain (not flies(1) | penguin(1)) system z expect yes",
    ]


def bayesian_chain(i):
    """The file's name."""
    names = [f"v{number}" for number in range(i.size)]
    lines = ["network chain {}"]
    lines += [f"variable {name} {{ type discrete [ 2 ] {{ on, off }}; }}" for name in names]
    lines.append("probability ( v0 ) { table 0.5, 0.5; }")
    for parent, child in pairwise(names):
        lines.append(f"probability ( {child} | {parent} ) {{ (on) 0.9, 0.1; (off) 0.01, 0.99; }}")
    Path("chain.bif").write_text("\n".join(lines))
    return "chain.bif"


def klm_base(i):
    rules = random_base(i.size + 2, i.size, literals=1)
    lines = (f"{rule.antecedent} ~> {rule.consequent}" for rule in rules)
    return BeliefBase.from_text("\n".join(lines)).entails(str(rules.rules[0]), "rational")


def experiment(task, agent):
    """One run, with as many episodes as the workload has revisions."""
    fixed = ["experiment", task, "--agent", agent, "--runs", "1", "--episodes"]
    return Feature(
        lambda i: run_experiment(Setting(task, agent, len(i.workload.conditionals)), 1, workers=1),
        command=lambda i: ([*fixed, str(len(i.workload.conditionals))]),
        shapeless=True,
    )


FEATURES = {
    "revise": Feature(lambda i: i.workload.ranking(), lambda i: i.workload.script(), alone=True),
    "from_ranks": Feature(
        lambda i: Ranking.from_ranks(i.ranking.signature, i.table).max_rank(i.formula),
        lambda i: [
            "start {",
            *(f"{rank}: {text}" for text, rank in i.table),
            "}",
            f"maxrank {i.formula}",
        ],
    ),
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
    "rank of sums": query("rank", "rank", "sums"),
    "marginals": report(lambda k, i: k.marginals(i.formula), lambda i: f"marginals {i.formula}"),
    "offset": report(lambda k, i: k.offset, lambda i: "offset"),
    "conflict": Feature(
        lambda i: str(i.ranking.constrain(i.formula).conflict(f"not ({i.formula})")),
        lambda i: [f"constrain {i.formula}", f"conflict not ({i.formula})"],
    ),
    "relative": report(
        lambda k, i: k.most_plausible(5, i.formula, relative=True),
        lambda i: f"worlds {i.formula} limit 5 relative",
    ),
    "beside": report(lambda k, i: k.beside(k), lambda i: "remember k\nbeside k"),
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
    **{name: operator(name) for name in list(OPERATORS)[3:]},
    "c_revise": change(
        lambda k, i: k.c_revise(i.rules[:2]), lambda i: f"crevise {' '.join(i.rules[:2])}"
    ),
    "c_revisions": report(
        lambda k, i: list(islice(k.c_revisions(i.rules[:4]), 3)),
        lambda i: f"crevisions {', '.join(i.rules[:4])} limit 3",
    ),
    "contract": change(lambda k, i: k.contract(i.formula), lambda i: f"contract {i.formula}"),
    "condition": change(lambda k, i: k.condition(i.formula), lambda i: f"condition {i.formula}"),
    "constrain": change(lambda k, i: k.constrain(i.rules[0]), lambda i: f"constrain {i.rules[0]}"),
    "marginalise": change(lambda k, i: k.marginalise(i.names[:2]), lambda i: "marginalise x0, x1"),
    "combine": change(lambda k, i: k.combine(k), lambda i: "remember k\ncombine k"),
    "undo": change(lambda k, i: k.undo(), lambda i: "undo"),
    "save": Feature(lambda i: i.ranking.save("out.json"), lambda i: ['save "out.json"']),
    "load": change(lambda k, i: Ranking.load("saved.json"), lambda i: 'load "saved.json"'),
    "dimacs": Feature(
        lambda i: (i.ranking.to_dimacs("out.wcnf"), Ranking.from_dimacs("out.wcnf")),
        lambda i: ['save "out.wcnf"', 'load "out.wcnf"'],
    ),
    "pickle": Feature(lambda i: pickle.loads(pickle.dumps(i.ranking)).rank("true")),
    **{f"entails {system}": inference(system) for system in ("p", "z", "lex", "w", "c")},
    **{mode: inference("c", mode) for mode in ("credulous", "weakly-sceptical")},
    "impacts": on_base(
        lambda base, i: list(islice(base.minimal_impacts(), 2)), lambda i: ["impacts limit 2"]
    ),
    "splittings": on_base(lambda base, i: base.splittings(), lambda i: ["splittings"]),
    **{f"ranking {kind}": base_ranking(kind) for kind in ("z", "lex", "c")},
    "check": on_base(lambda base, i: str(base.check()), lambda i: ["check"]),
    "explain": on_base(
        lambda base, i: str(base.explain(i.base[-1])), lambda i: [f"explain {i.base[-1]}"]
    ),
    "postulates": report(
        lambda k, i: check_postulates("natural"), lambda i: "postulates natural"
    )._replace(alone=True, shapeless=True),
    "feature entailment": Feature(feature_entailment, shapeless=True),
    "recognition": Feature(recognition, shapeless=True),
    "advised agent": Feature(advised_agent, shapeless=True),
    "shield": Feature(shielded_walk, shapeless=True),
    "at most five": Feature(
        at_most_five,
        lambda i: [
            f"var on({{1..{i.size}}})",
            f"constrain sum(on(X) for X in {{1..{i.size}}}) <= 5",
            "count",
        ],
        alone=True,
        shapeless=True,
    ),
    "grounding": Feature(
        lambda i: list(map(str, Interpreter().run("\n".join(zoo(i))))),
        zoo,
        alone=True,
        shapeless=True,
    ),
    "Bayesian network": Feature(
        lambda i: Network.load(bayesian_chain(i)).intervene({"v1": "on"}).ranking().marginals(),
        lambda i: [f'load "{bayesian_chain(i)}"', "intervene v1 = on", "marginals"],
        alone=True,
        shapeless=True,
    ),
    "KLM base": Feature(klm_base, shapeless=True),
    "sphere": experiment("sphere", "ocf"),
    "cliff": experiment("cliff", "new"),
}
