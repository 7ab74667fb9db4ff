"""Scripts with sorts, `for`, `expect`, `include` and labels."""

import json

import pytest

from ocflogic import BeliefBase, Ranking
from ocflogic.support import limits
from ocflogic.syntax.grounding import GroundingBuilder

ZOO = """\
sort animal = {tweety, opus}
sort step = {0..9}
var bird(animal), flies(animal), likes(animal, animal)
var room(step) in {hall, kitchen}
var age, limit in {0..120}
"""


def test_a_model_with_everything(run_script):
    script = """
        rule flight: (flies(X) | bird(X)) strength 2 for X in animal
        fact likes(X, Y) -> likes(Y, X) for X in animal for Y in animal if X != Y
        start system z
        revise room(T + 1) = room(T) operator shenoy for T in {0..8}
        rank forall X in animal: bird(X) expect 0
        rank exists X in animal: bird(X) and not flies(X) expect 2
        rank likes(tweety, opus) xor likes(opus, tweety) expect inf
        rank room(0) = room(2) and room(1) != room(2) expect 2
        believes age + 5 >= 2 * limit expect no
        constrain sum(bird(X) for X in animal) <= 1
        constrain sum(3 * flies(opus), age > 60, limit) < 9
        rank age < 18 expect 0
        rank flies(opus) and limit = 6 expect inf
        believes not (bird(X) and bird(Y)) for X, Y in animal if X != Y expect yes
        plausible bird(opus) expect flies(opus) and limit <= 5
        explain (flies(opus) | bird(opus)) expect "strength 2, with X = opus"
    """
    status, output, errors = run_script(ZOO + script)
    assert (status, errors) == (0, "")
    assert "[X = opus, Y = tweety]: yes\n" in output


def test_definitions_take_indices_numbers_and_terms(run_script):
    script = """
        let n = 4
        sort item = {1..n}
        var take(item)
        var stock(I) in {0..I} for I in item
        let price(I) = 10 * I for I in item
        let cost = sum(price(I) * take(I) for I in item)
        let upto(0) = 0
        let upto(I) = upto(I - 1) + stock(I) for I in item
        count cost = 50 and upto(n) = 0 expect 2
        count upto(n) = 10 expect 16
        count forall I in item, J in {I + 1..n}: stock(I) < stock(J) expect 80
        start weights { price(I): take(I) for I in item  1: stock(1) in {0..n} }
        rank take(2) and take(n) expect 60
        start weights { 3 * V + 1: stock(n) = V for V in item  n - 1: take(1) }
        rank stock(n) = 2 and take(1) expect 10
        start weights { cost: true  stock(n) + 2 - sum(take(1)): take(2) }
        rank take(1) and take(2) and stock(n) = 3 expect 34
        start weights { 1: stock(n) > 0 }
        let both = take(1), take(2)
        beliefs both expect take(1), take(2), stock(n) = 0
    """
    assert run_script(script)[::2] == (0, "")


def test_a_guard_prunes_as_soon_as_its_indices_are_bound(run_script, monkeypatch):
    tested, passes = [], GroundingBuilder._passes
    monkeypatch.setattr(GroundingBuilder, "_passes", lambda *a: tested.append(1) or passes(*a))
    script = """sort s = {1..12}
        let half(I) = I for I in {1..6}
        rank sum(1 for A, B, C, D in s if A < B and B < C and C < D) = 495 expect 0
        rank sum(1 for A, B in s if B + A < 8 and half(A) = 2) = 5 expect 0
        rank sum(1 for A, B in s if exists C in s: A = C and B = 2 * C) = 6 expect 0
    """
    assert run_script(script)[::2] == (0, "")
    assert len(tested) < 12**4 / 4


def test_many_plausible_integers_print_as_a_range(run_script):
    output = run_script("var age in {0..120}\nconstrain age >= 18\nplausible")[1]
    assert output == "plausible: age = {18..120}\n"


def test_a_variable_goes_before_an_option_of_that_name(run_script):
    script = "var relative, limit\nrevise not relative\nworlds relative limit 1\nworlds limit 1"
    lines = run_script(script)[1].splitlines()
    assert lines[1].startswith("  1: relative")
    assert lines[4].startswith("  0: not relative")


def test_new_keywords_stay_free_as_names(run_script, tmp_path):
    names = "sum, xor, forall, exists, for, if, sort, expect, include, inf, relative, mode, table"
    lines = [f"var {names}", "var n in {sum, for, inf}"]
    for name in names.split(", "):
        lines += [f"revise {name} strength 2", f"degree {name} expect 2", f"count {name}"]
        lines += [
            f"worlds {name} and {name} limit 1",
            f"show {name}",
            f"remember {name}",
            f"diff {name}",
        ]
    lines += ["revise sum(sum, xor xor for, forall) >= 2 and n = sum", 'save "k.json"']
    lines += ["start { 0: forall  1: sum  2: inf }"]
    status, output, errors = run_script("\n".join(lines))
    assert (status, errors) == (0, "")
    assert "count expect: 12288\n" in output
    assert Ranking.load(tmp_path / "k.json").believes("n = sum and exists")


@pytest.mark.parametrize(
    ("statement", "column", "cause"),
    [
        ("rank bird(tweetie)", 11, "outside the sort 'animal': 'tweetie'; did you mean 'tweety'"),
        ("revise room(T + 1) = hall for T in step", 8, "outside the sort 'step': '10'"),
        ("revise room(T + 1) = hall for T in step", 8, "(where T = 9)"),
        ("rank likes(opus)", 6, "takes 2 indices, not 1"),
        ("rank bird", 6, "takes 1 index, not 0"),
        ("rank age(opus) = 1", 6, "takes no index"),
        ("rank brid(opus)", 6, "did you mean 'bird'"),
        ("rule (flies(X) | bird(X))", 13, "'X' is not bound; bind it with 'for X in animal'"),
        ("rank room(T + 1) = hall", 11, "'T' is neither declared nor bound"),
        ("rank room(age) = hall", 11, "is a variable, and an index must be a value"),
        ("rank age * limit > 3", 10, "product of two variables"),
        ("rank room(0) < room(1)", 6, "no order"),
        ("fact bird(X) for X in animal for Y in animal if X < Y", 49, "no order"),
        ("fact bird(X) for X in animals", 23, "did you mean 'animal'"),
        ("fact bird(X) for X in animal, Y in animal", 29, "a 'for' of its own"),
        ("for X in animal: fact bird(X)", 1, "'for' comes last"),
        ("rule forall X in animal: (flies(X) | bird(X))", 6, "'for' comes last"),
        ("minimize age", 1, "start weights"),
        ("start { age: true }", 7, "only 'start weights' takes a term"),
        ("start weights { 100 - age: true }", 0, "down to -20; add 20"),
        ("start weights { agee: true }", 17, "did you mean 'age'"),
        ("start weights { -1: bird(opus) }", 17, "cannot be negative"),
        ("start weights { 1: bird(opus)  -1: age = 1 }", 32, "cannot be negative"),
        ("var n : step", 7, "follow 'in'"),
        ("var n in int", 10, "write a range"),
        ("constrain room(I) != room(J) for I, J in step", 1, "itself (where I = 0, J = 0)"),
        ("constrain age > 50 * I and age < 99 + I for I in step", 1, "(where I = 2)"),
        ("var swims(animl)", 11, "undeclared sort 'animl'"),
        ("var bird(animal)", 5, "'bird(tweety)' is declared twice"),
        ("var sum(animal)", 5, '"sum"'),
        ("var a\u200b", 5, "zero width space"),
        ("sort step = {1}", 6, "declared twice"),
        ("revise bird(opus) expect 1", 1, "only a query"),
        ("count expect yes", 1, "is a number"),
        ("table age = [0, 1]", 1, "shape"),
        ("intervene bird(opus)", 1, "not that of a network"),
        ("var big(step, step, step, step, step, step, step)", 49, "1,000,000 variables"),
        ("fact age = 1 for A, B, C, D, E, F, G, H, I in step", 1, "50,000,000 names"),
        ("rank " + "".join(f"exists X{i} in {{1}}: " for i in range(101)) + "true", 0, "100 deep"),
    ],
)
def test_errors_name_line_column_and_cause(run_script, statement, column, cause):
    status, _, errors = run_script(ZOO + statement)
    assert status == 2
    assert f"script.ocf, line 6, column {column or ''}" + ":" * bool(column) in errors
    assert cause in errors


def test_ranges_that_fool_the_estimate_are_stopped_too(run_script, monkeypatch):
    monkeypatch.setattr(limits, "GROUND_SYMBOLS", 1000)
    status, _, errors = run_script("rank forall I, J in {1..9}, K in {0..1000 * (I - J)}: true")
    assert (status, "the limit" in errors) == (2, True)


def test_a_missed_expectation_gives_status_1_and_the_script_goes_on(run_script):
    script = "var a\nrevise a\nrank not a expect 2\ndegree false expect -inf\nbeliefs expect a or a"
    status, output, errors = run_script(script)
    assert (status, output) == (1, "rank not a: 1\ndegree false: -inf\nbeliefs: a\n")
    assert errors.endswith("script.ocf, line 3: expected 2, but the answer is 1\n")
    answers = json.loads(run_script(script, "--json")[1])
    assert [(a["expected"], a["as_expected"]) for a in answers] == [
        (2, False),
        ("-inf", True),
        ("a", True),
    ]


def test_includes_start_from_their_own_folder(run_script, tmp_path):
    (tmp_path / "zoo").mkdir()
    (tmp_path / "zoo" / "sorts.ocf").write_text(ZOO)
    rules = tmp_path / "zoo" / "rules.ocf"
    rules.write_text('include "sorts.ocf"\nrevise age > 3\nsave "k.json"')
    status, output, _ = run_script('include "zoo/rules.ocf"\nbelieves age != 0\nhistory')
    assert status == 0
    assert "1: revise age > 3  [rules.ocf, line 2]" in output
    assert (tmp_path / "zoo" / "k.json").exists()
    rules.write_text('\n  include "../script.ocf"')
    errors = run_script('include "zoo/rules.ocf"')[2]
    assert (
        "rules.ocf, line 2, column 3: the includes form a cycle: script.ocf -> rules.ocf -> "
        in errors
    )
    assert "line 1, column 1: " in run_script('include "missing.ocf"')[2]


def test_200_individuals_take_a_few_lines_and_long_answers_wrap(run_script):
    script = """sort animal = {1..200}
        var bird(animal), flies(animal)
        rule (flies(X) | bird(X)) for X in animal
        check
        revise bird(X) for X in animal
        history
        beliefs
        worlds limit 1
    """
    status, output, _ = run_script(script)
    short, long = output.split("beliefs:")
    assert (status, "[script.ocf, line 5, X = 1]" in short) == (0, True)
    assert len(short.splitlines()) < 12
    assert max(map(len, long.splitlines())) <= 100
    assert long.count("bird(200)") == 2


def test_a_script_with_sorts_is_a_base_and_is_written_back(tmp_path):
    base = BeliefBase.from_text(
        ZOO + "rule (flies(X) | bird(X) and age < 9) strength 2 for X in animal"
    )
    base.save(tmp_path / "zoo.ocf")
    loaded = BeliefBase.load(tmp_path / "zoo.ocf")
    assert (loaded.signature, loaded.rules, loaded.strengths) == (
        base.signature,
        base.rules,
        (2, 2),
    )
    assert loaded.entails("(forall X in animal: flies(X) | bird(opus), bird(tweety), age = 1)")


def test_a_hundred_large_domains(run_script):
    names = ", ".join(f"v{i}" for i in range(100))
    assert run_script(f"var {names} in {{1..100000}}\nrank v1 = 1") == (0, "rank v1 = 1: 0\n", "")


@pytest.mark.parametrize(
    "statement", ['save "script.ocf"', 'export "script.ocf"', 'save "zoo.ocf"', 'export "zoo.ocf"']
)
def test_no_statement_replaces_its_script_or_an_included_one(run_script, tmp_path, statement):
    (tmp_path / "zoo.ocf").write_text(ZOO)
    script = f'include "zoo.ocf"\nrule age = 1\n{statement}'
    status, _, errors = run_script(script)
    assert (status, "line 3, column 1" in errors, "not replaced" in errors) == (2, True, True)
    assert [(tmp_path / name).read_text() for name in ("zoo.ocf", "script.ocf")] == [ZOO, script]
