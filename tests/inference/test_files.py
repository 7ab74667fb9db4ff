"""Files of bases and queries, as people write them, and as we do."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from ocflogic import BeliefBase, OcfError, TooLarge, parse
from ocflogic.support import limits
from tests.inference.brute import Brute, random_cases

EXAMPLES = Path(__file__).parents[2] / "examples"
CLEAN = "signature\n  b, p, f\n\nconditionals\nbirds{\n  (f | b),\n  (b | p),\n  (!f | p,b)\n}\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.cl"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("(f | b),\n", "(f | b), // usually\r"),
        CLEAN.replace("\n", " "),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.rstrip(),
        CLEAN.replace("signature", "SIGNATURE").replace("conditionals", "Conditionals"),
        CLEAN.replace("b, p", "b,\n p").replace("| p,b", "|\n p,\n b"),
        CLEAN.replace("p, f", "p, f,").replace("p,b)", "p,b),"),
        CLEAN.replace("b, p, f", "b\np\nf\nb"),
        CLEAN.replace("),", ")"),
        CLEAN.replace("birds", ""),
        *(f"{c} top\n" + CLEAN.replace("\n", f" {c} (x|y) }}\n") for c in ("//", "#", "%")),
        "/* a\n*/" + CLEAN.replace("|", "/* | */|/**/") + "/* } */",
    ],
)
def test_forms_that_read_as_the_clean_file(text, saved):
    for base in BeliefBase.load(saved(text)), BeliefBase.from_text(text, file=Path("birds.cl")):
        assert list(base.signature) == ["b", "p", "f"]
        expected = ["(f | b)", "(b | p)", "(not f | p and b)"]
        assert list(base.rules) == [parse(rule, base.signature) for rule in expected]


@pytest.mark.parametrize(
    "name",
    ["größe", "鳥", "a1", "1a", "a_b", "a-b", "in", "or", "not", "true", "top", "signature-x"],
)
def test_unusual_names_are_ordinary_atoms(name, saved):
    text = f"signature\n{name},z\nconditionals\nk{{(!{name}|z)}}"
    base = BeliefBase.load(saved(text))
    assert list(base.signature) == [name, "z"]
    assert base.entails(f"(!{name}|z)")
    assert not base.entails(f"({name}|Top)")
    assert [base.entails(q) for q in base.load_queries(saved(f"(!{name};z|z)", "q.clq"))] == [True]
    assert BeliefBase.from_text(base.to_cl()).rules == base.rules


def test_accents_match_however_they_are_encoded():
    assert BeliefBase.from_text("signature \xe9 conditionals k{(e\u0301)}").entails("\xe9")


def test_a_plain_formula_is_a_rule_about_everything():
    base = BeliefBase.from_text("signature a,b conditionals k{(b),(a|TOP),(a;b)}")
    assert list(map(str, base.rules)) == ["(b | true)", "(a | true)", "(a or b | true)"]


def test_several_bases_in_one_file(saved):
    path = saved(CLEAN + "conditionals other{(b)} third{}\nsignature x conditionals last{(x)}")
    found = [(base.name, len(base), len(base.signature)) for base in BeliefBase.load_all(path)]
    assert found == [("birds", 3, 3), ("other", 1, 3), ("third", 0, 3), ("last", 1, 1)]
    assert BeliefBase.load(path, "other").entails("b")
    with pytest.raises(OcfError, match="4 bases, so name one: birds, other, third, last"):
        BeliefBase.load(path)
    with pytest.raises(OcfError, match="no bases are named 'x'; there are: birds"):
        BeliefBase.load(path, "x")


@pytest.mark.parametrize(
    ("text", "texts"),
    [
        ("(f|p),(!f | p,b)", ["(f|p)", "(!f | p,b)"]),
        ("\ufeff(f|p) // one\r\n(!f | p, # two\r\n  b),\r\n", ["(f|p)", "(!f | p, b)"]),
        ("(f | p)\n(not f | p and b)\n", ["(f | p)", "(not f | p and b)"]),
        ("(f | p)\n(!f | p && b && +)\n", ["(f | p)", "(!f | p && b && +)"]),
        ("signature f,p,b conditionals q{(f|p),(!f|p,b)}", ["(f|p)", "(!f|p,b)"]),
        ("", []),
        ("// none yet\n", []),
    ],
)
def test_query_lists(text, texts, saved):
    base = BeliefBase.from_text(CLEAN)
    queries = base.load_queries(saved(text, "queries.cl"))
    assert [query.text for query in queries] == texts
    assert base.parse_queries(text, "queries.cl") == queries
    assert [base.entails(query) for query in queries] == [False, True][: len(texts)]


def test_ten_thousand_rules_and_deep_formulas():
    atoms = ",".join(f"a{i}" for i in range(10_001))
    rules = ",\n".join(f"(a{i + 1}|a{i})" for i in range(10_000))
    deep = "!(a0;" * 5000 + "a1" + ")" * 5000
    base = BeliefBase.from_text(f"signature\n{atoms}\nconditionals\nk{{{rules},({deep}|a7,!a0)}}")
    assert len(base) == 10_001
    assert base.entails("(a10000|a0)")
    assert BeliefBase.from_text(base.to_cl()).rules == base.rules


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match="nested"):
        BeliefBase.from_text("signature a conditionals k{" + "(" * (limits.NESTING + 1))


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        (CLEAN.replace("(b | p)", "(b | pp)"), 7, 8, "undeclared name 'pp'; did you mean 'p'"),
        (CLEAN + "\nsome words", 11, 1, "text after the last '}'"),
        (CLEAN + "(f|p)", 10, 1, "text after the last '}'"),
        (CLEAN + "}", 10, 1, "text after the last '}'"),
        (CLEAN.replace("(b | p)", "b|p"), 7, 3, "parentheses of its own"),
        (CLEAN.replace("(b | p)", "(f | b|p)"), 7, 9, "for a disjunction write ';'"),
        (CLEAN.replace("(b | p)", "((b|p) | f)"), 7, 6, "for a disjunction write ';'"),
        (CLEAN.replace("p,b", "p & b"), 8, 11, "the connectives are"),
        (CLEAN.replace("}", ""), 5, 6, "never closed"),
        (CLEAN.replace("(b | p)", "/* (b | p)"), 7, 3, "comment is never closed"),
        (CLEAN.replace("conditionals", ""), 5, 6, "must be followed by"),
        (CLEAN.replace("b, p", "b, Top, p"), 2, 6, "'Top' is a constant"),
        ("(f|b),\n(b|p)", 1, 6, "starts with 'signature'"),
        ("My birds\n" + CLEAN, 1, 1, "starts with 'signature'"),
        ("(a|Top)", 1, 4, "TweetyProject writes"),
        ("(a|true)", 1, 4, "TweetyProject writes"),
        ("(BOTTOM|a)", 1, 2, "TweetyProject writes"),
        ("(~a|b)", 1, 2, "unexpected '~'"),
        *((f"(a{sign}b)", 1, 3, f"unexpected '{sign}'") for sign in "\u2223\uff5c⇒⟶≠⊥"),
        (CLEAN.replace("p,b", "p->b"), 8, 11, "the connectives are"),
        (CLEAN.replace("birds", "my birds"), 5, 4, "unexpected 'birds'; expected '{'"),
        ("var a\nrule (b | a)", 2, 7, "undeclared name 'b'"),
    ],
)
def test_errors_name_place_and_cause(text, line, column, cause, saved):
    path = saved(text)
    with pytest.raises(OcfError, match=cause) as caught:
        BeliefBase.load(path)
    assert (caught.value.file, caught.value.line, caught.value.column) == (str(path), line, column)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(f|p),\n(!x|p,b)", 2, "undeclared name 'x'"),
        ("(f|p)\n(not f | x and b)", 2, "undeclared name 'x'"),
        ("(f|p)\nf|p", 2, "parentheses of its own"),
        ("(f|p)\n(b) and (f)", 2, "unexpected 'and'"),
        ("(f|p)\n(b) && (f)", 2, "unexpected '&"),
        ("signature x\nconditionals q{\n(x)}", 3, "undeclared name 'x'"),
    ],
)
def test_errors_in_query_files(text, line, cause, saved):
    with pytest.raises(OcfError, match=cause) as caught:
        BeliefBase.from_text(CLEAN).load_queries(saved(text))
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "no belief base"), (CLEAN.encode("utf-16"), "UTF-8")]
)
def test_files_without_a_readable_base(content, cause, saved):
    with pytest.raises(OcfError, match=cause):
        BeliefBase.load(saved(content))


def test_tweety_syntax(saved):
    lines = ["(f|b)", "(!f || a.1|p && b)", "(a.1 ^^ b => p <=> f)", "", "(-|p && !b)", "(b|+)"]
    base = BeliefBase.load(saved("\n".join(lines), "base.txt"))
    assert list(map(str, base.rules)) == [
        "(f | b)",
        '(not f or "a.1" | p and b)',
        '(not ("a.1" <-> b) -> p <-> f | true)',
        "(false | p and not b)",
        "(b | true)",
    ]
    assert [rule.line for rule in base.check().strict] == [5]
    assert base.with_variables(["red"]).entails("(b | p && red)")


def test_a_script_has_many_valued_variables_and_facts():
    base = BeliefBase.load(EXAMPLES / "vehicles.ocf")
    assert base.entails("(drive = pedals | kind = bicycle)", "p")
    assert base.entails("(not taxed | kind = van and drive = electric)", "w")


def test_saved_bases_mean_the_same(tmp_path):
    for base, _, brute in random_cases(range(60)):
        is_boolean = all(variable.is_boolean for variable in base.signature.variables)
        path = tmp_path / ("base.cl" if is_boolean else "base.ocf")
        base.save(path)
        again = Brute.of(BeliefBase.load(path))
        assert (again.possible, again.layers) == (brute.possible, brute.layers)
        assert again.verifying[: len(base)] == brute.verifying
        assert again.falsifying[: len(base)] == brute.falsifying


def test_arrows_are_spelled_out_in_cl_files():
    base = BeliefBase(
        ["a", "b", "c"],
        ["(a <-> b | not (b -> c))", "a -> b <-> c", "a xor b xor c", "sum(a, b, c) >= 2"],
    )
    assert Brute.of(BeliefBase.from_text(base.to_cl())).verifying == Brute.of(base).verifying


@pytest.mark.parametrize(
    "variables", [{"size": [1, 2]}, ["two words"], ["Top"], ["Conditionals"], ["a\n(b)"]]
)
def test_what_a_cl_file_cannot_hold_is_refused_and_fits_a_script(variables, saved):
    base, path = BeliefBase(variables), saved("old")
    with pytest.raises(OcfError, match=r"ending in \.ocf"):
        base.save(path)
    assert path.read_text() == "old"
    base.save(path.with_suffix(".ocf"))
    assert BeliefBase.load(path.with_suffix(".ocf")).signature == base.signature


def test_mangled_files_raise_only_our_error(saved):
    rng = random.Random(0)
    samples = [
        CLEAN,
        "(f|b)\n(!f || +|p && b)",
        "(f|p),(b;f|Top)",
        "var b, f\nrule (f | b)\nfact b",
    ]
    pieces = [*'(){}|,;!#%"\\-+=\n é\ud800', "/*", "*/", "signature", "conditionals", "Top", "in"]
    reference = BeliefBase.from_text(CLEAN)
    readers = [
        lambda text: BeliefBase.from_text(text).check(),
        reference.parse_queries,
        reference.entails,
    ]
    outcomes = Counter()
    for _ in range(2500):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(text) + 1)
            text = text[:start] + rng.choice(["", *pieces]) + text[start + rng.randrange(4) :]
        for read in readers:
            try:
                str(read(text))
                outcomes["read"] += 1
            except OcfError as error:
                outcomes["refused"] += 1
                str(error).encode()
    assert min(outcomes["read"], outcomes["refused"]) > 100


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except OcfError as error:
        return str(error)


def test_the_quick_reader_of_plain_files_agrees_with_the_grammar():
    """A comment at the end sends a text to the grammar."""
    rng, atoms = random.Random(1), ["a", "b", "top", "Top", "Bottom", "x1", "or"]
    base, kinds = BeliefBase.from_text("signature a,b,x1,or conditionals k{}"), Counter()

    def formula(depth):
        if not depth or rng.random() < 0.3:
            return "!" * rng.randrange(3) + rng.choice(atoms[:2] * 9 + atoms)
        parts = rng.choice([",", ";", " ,\n"]).join(formula(depth - 1) for _ in range(2))
        return rng.choice(["{}", "({})", "!({})"]).format(parts)

    def rules(text):
        return BeliefBase.from_text(f"signature\na,b,x1,or\nconditionals\nk{{{text}}}").rules

    for _ in range(600):
        text = ",\n".join(f"({formula(3)}|{formula(2)})" for _ in range(2))
        if rng.random() < 0.6:
            start = rng.randrange(len(text))
            text = text[:start] + rng.choice(["", *"(),;!| a"]) + text[start + rng.randrange(2) :]
        for read in (rules, lambda text: base.parse_queries(text, "file")):
            quick, slow = outcome(read, text), outcome(read, text + "/**/")
            assert (type(quick), type(slow)) == (str, str) or quick == slow, text
            kinds[isinstance(quick, str)] += 1
    assert min(kinds.values()) > 300


@pytest.mark.parametrize("word", ["bottom", "BOTTOM", "top"])
def test_a_mistyped_atom_is_never_a_constant(word):
    head = "signature tops, bottoms, warm conditionals clothes"
    with pytest.raises(OcfError, match=f"undeclared name '{word}'; did you mean '{word.lower()}s'"):
        BeliefBase.from_text(f"{head}{{(warm|{word})}}")
    bases = BeliefBase.from_text(head + "{(warm|tops)}"), BeliefBase(["warm"])
    for base in bases:
        with pytest.raises(OcfError, match=f"the constant is written '{word.capitalize()}'"):
            base.entails(f"(warm|{word})")
        with pytest.raises(OcfError, match="undeclared name"):
            base.parse_queries(f"(warm|{word})", "queries.clq")


@pytest.mark.parametrize(
    "text",
    [
        "b ~> f\np ~> !f\np -> b",
        "# birds\r\nb |~ f  // mostly\r\n\r\np |~ not f\r\np => b\r\n",
        "(b~>f),\n(p~>~f),\np→b,",
        "b ∧ ⊤ |~ f ∨ ⊥\n/* two\nlines */ p |~¬f\n(p -> b)",
    ],
)
def test_rules_with_arrows_among_plain_facts(text, saved):
    base = BeliefBase.load(saved(text, "birds.txt"))
    assert list(map(str, (*base, *base.facts))) == ["(f | b)", "(not f | p)", "p -> b"]
    queries = base.load_queries(saved("p && b ~> !f\np |~ f,\n!p\n", "queries.txt"))
    assert [(query.text, base.entails(query)) for query in queries] == [
        ("p && b ~> !f", True),
        ("p |~ f", False),
        ("!p", True),
    ]
    assert base.entails("b |~ !p")
    assert base.entails("(not p | b)")


def test_rules_with_arrows_keep_their_lines():
    base = BeliefBase.from_text("\np -> b\nb ~> f\n\nq")
    assert [(rule.line, rule.is_fact) for rule in base.explain("p ~> f").rules] == [
        (3, False),
        (2, True),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("b, p ~> f", "for a conjunction write '&&'"),
        ("b ~> f\n(b | p)", "a disjunction A || B"),
        ("a ~> b ~> c", "one '~>' at most"),
        ("b ~> -f", "for a negation write '!'"),
        ("b ~> f\nTop ~> b", "write true and false"),
        ("b ~>\nf", "line 1"),
        ("b ~> f p ~> b", "unexpected 'p'"),
    ],
)
def test_errors_in_files_with_arrows(text, cause):
    with pytest.raises(OcfError, match=re.escape(cause)):
        BeliefBase.from_text(text)


@pytest.mark.parametrize("first", ["fact", "rule", "b"])
def test_arrows_as_papers_print_them_after_any_first_atom(first):
    base = BeliefBase.from_text(f"{first} → bird\nbird|∼flies\npenguin |∼ ¬flies")
    assert list(map(str, base.rules)) == ["(flies | bird)", "(not flies | penguin)"]
    assert base.entails(f"{first} |∼ flies")


def test_a_bar_before_a_tilde_is_no_arrow():
    with pytest.raises(OcfError, match="unexpected '~'"):
        BeliefBase.from_text("(a|~b)")
    assert BeliefBase(["a", "b"], ["(a|~b)"]).rules == (parse("(a | not b)", ["a", "b"]),)
    assert len(BeliefBase.from_text("(a|b) // not a ~> b")) == 1


def test_a_script_without_rules_is_no_base():
    with pytest.raises(OcfError, match=r"penguins\.ocf: this script has no 'rule' or 'fact'"):
        BeliefBase.load(EXAMPLES / "penguins.ocf")


@pytest.mark.parametrize("stray", ["\u200b", "\u2013", "\uff01", "\xad", "\u201c", "\u3164"])
@pytest.mark.parametrize(
    "text", ["({}f|b)", "(f|b)\n(f{}|p)", "signature b,{0}f conditionals k{{({0}f|b)}}", "b ~> {}f"]
)
def test_a_stray_character_is_named_and_makes_no_atom(text, stray):
    with pytest.raises(OcfError, match=rf"U\+{ord(stray):04X}"):
        BeliefBase.from_text(text.format(stray))


def test_a_script_with_sorts_and_labels_is_saved_whole(tmp_path):
    base = BeliefBase.from_text(
        "sort pet = {rex, tom}\nvar big(pet), calm\nvar age in {0..9}\n"
        "rule (big(X) | age > 3) strength 2 for X in pet\n"
        'rule "old age": (calm | age > 7)\nfact one: big(rex) xor calm'
    )
    assert base.entails("(forall X in pet: big(X) | age = 5)")
    base.save(tmp_path / "pets.ocf")
    again = BeliefBase.load(tmp_path / "pets.ocf")
    assert (again.rules, again.strengths, again.facts) == (base.rules, base.strengths, base.facts)
    assert [rule.label for rule in again.explain("(not big(rex) | age > 7)", "p").rules] == [
        "old age",
        "one",
    ]
