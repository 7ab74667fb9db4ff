"""`ocflogic run`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ocflogic.cli.main import main
from ocflogic.script.table import COMMANDS, SECTIONS
from ocflogic.syntax.statements import script_grammar

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.ocf"
EVERY_STATEMENT = """\
var bird, flies
var size in {1..3}
let odd = size != 2
start { 0: bird and flies and odd  2: bird and odd }
rank not flies
maxrank bird
count
degree bird
revise (flies | not bird) strength 2 operator haeming-peters-2010
believes (flies | not bird)
remember first
start weights { 1: bird  2: flies }
combine first
rank not flies
contract flies
degree flies
undo
diff first
condition size = 1
constrain (flies | bird)
plausible
beliefs not bird
worlds limit 1 over size
independent bird of size given flies
why rank not bird
picture "moves.svg"
marginalise bird
marginalize bird
save "k.json"
recall first
load "k.json"
show
latex
history
postulates darwiche-pearl
var flies, penguin
start uniform
crevise (flies | bird), (not flies | penguin)
rule (flies | bird)
rule (not flies | penguin)
fact penguin -> bird
check
entails (not flies | penguin and bird) system p
explain (not penguin | bird)
start system z
rank penguin and flies
impacts expect "1, 2"
start impacts [1, 5]
rank flies and penguin expect 5
splittings expect "2 rules and 1 fact"
tabulate system z limit 4
order
export "birds.cl"
entails (flies | bird) system c mode weakly-sceptical models pareto expect yes
start uniform
crevisions (flies | bird) strength 3 limit 2 expect "3"
crevise (flies | bird) plus -1 minus 2
degree (flies | bird) expect 3
crevise rules
layers
beside first over bird
sort side = {left, right}
var lit(side)
constrain lamps: lit(S) -> bird for S in side
conflict lit(left) and not bird expect yes
table bird = [0, 1]
table flies given bird = [[0, inf], [2, 0]]
table penguin = [0, 3]
table lit(S) given bird = [[0, 1], [1, 0]] for S in side
start network
network expect "flies given bird"
intervene flies
marginals lit(left) over bird, lit
degree flies expect inf
table bird = [4, 9]
start tables
offset expect 4
include "empty.ocf"
"""


def manual_table(section: str) -> str:
    """A section's statements as the Markdown table that the manual has."""
    rows = [(f"`{c.usage}`".replace("|", r"\|"), c.summary) for c in SECTIONS[section]]
    return "".join(f"| {a} | {b} |\n" for a, b in [("statement", "meaning"), ("---", "---"), *rows])


def test_the_grammar_the_table_and_the_manual_have_the_same_statements():
    assert script_grammar().keywords("statement") == sorted(COMMANDS)
    manual = (PENGUINS.parents[1] / "docs" / "scripts.md").read_text("utf-8")
    for section in SECTIONS:
        assert manual_table(section) in manual, manual_table(section)


def test_every_statement(run_script, engine, tmp_path):
    assert {line.split()[0] for line in EVERY_STATEMENT.splitlines()} == set(COMMANDS)
    (tmp_path / "empty.ocf").touch()
    script = EVERY_STATEMENT.replace("postulates", "#") if engine != "table" else EVERY_STATEMENT
    status, output, errors = run_script(script, "--json", "--engine", engine)
    assert (status, errors) == (0, "")
    answers = [(answer["query"], answer["value"]) for answer in json.loads(output)]
    assert answers[:7] == [
        ("rank not flies", 2),
        ("maxrank bird", 2),
        ("count", 4),
        ("degree bird", "inf"),
        ("believes (flies | not bird)", True),
        ("rank not flies", 0),
        ("degree flies", 0),
    ]
    values = dict(answers)
    assert values["plausible"] == {"bird": [True], "flies": [True], "size": [1]}
    assert values["beliefs not bird"] == "not bird and flies and size = 1"
    assert values["worlds limit 1 over size"] == {
        "worlds": [{"world": {"size": 1}, "rank": 0}],
        "cut_off": False,
    }
    assert values["show"]["ranks"] == [
        {"rank": 0, "worlds": [{"bird": True}]},
        {"rank": 2, "worlds": [{"bird": False}]},
    ]
    assert values["why rank not bird"]["value"] == 2
    assert values["entails (not flies | penguin and bird) system p"] is True
    assert values["rank penguin and flies"] == 2
    assert (tmp_path / "moves.svg").exists()


def test_the_readable_output_has_the_same_answers(run_script, tmp_path):
    (tmp_path / "empty.ocf").touch()
    status, output, _ = run_script(EVERY_STATEMENT.replace("postulates", "#"))
    assert status == 0
    assert "degree bird: inf\nbelieves (flies | not bird): yes\n" in output
    assert "plausible: bird = true, flies = true, size = 1\n" in output


def test_keywords_are_free_as_names_and_variables_may_come_late(run_script):
    script = "var rank, strength, limit\nrevise strength strength 4\nvar show\nrank !strength, show"
    assert run_script(script)[1].endswith(": 4\n")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \t\n\t"),
        lambda text: text.replace("revise ", "REVISE\u00a0"),
        lambda text: text.replace("revise (bird |", "revise (bird # so far\n\n |"),
    ],
)
def test_files_as_people_save_them(run_script, saved):
    text = PENGUINS.read_text()
    assert run_script(saved(text)) == run_script(text)


@pytest.mark.parametrize(
    ("statement", "column", "cause"),
    [
        ("revize a", 1, "did you mean 'revise'"),
        ("rank a | b", 8, "write 'or'"),
        ("rank c", 6, "undeclared name 'c'"),
        ("rank n = 4", 10, "no value '4'"),
        ("rank (a\nrank b", 6, "never closed"),
        ("rank a and\nb", 11, "ends too early"),
        ("  revise a and not a", 3, "contradiction"),
        ("revise a strength -1", 19, "must not be negative"),
        ("revise a strength 1 strength 2", 1, "twice"),
        ("revise a operator nope", 1, "unknown operator"),
        ("revise (a | b) strenght 2", 16, "unexpected 'strenght'"),
        ("start { 0: a, 1: b }", 13, "no comma"),
        ('load "missing.json"', 1, "missing.json: cannot read"),
        ("rank True", 6, "written 'true'"),
        ("var c, b", 8, "declared twice"),
        ("var or", 5, "keyword"),
        ("start { 1: a }", 1, "rank 0"),
        ("save k.json", 6, "quotes"),
        ("recall nothing", 1, "no ranking was remembered"),
    ],
)
def test_errors_name_file_line_column_and_cause(run_script, statement, column, cause):
    status, output, errors = run_script(
        f"var a, b\nvar n in {{1, 2}}\nrank a\n{statement}\n", "--json"
    )
    assert (status, output) == (2, "")
    assert f"script.ocf, line 4, column {column}: " in errors
    assert cause in errors


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n", b"var a\0", "var größe".encode("latin-1"), "var a".encode("utf-16")]
)
def test_files_that_are_not_utf8_text(run_script, content):
    status, _, errors = run_script(content)
    assert status == 2
    assert "script.ocf: the file is binary or in another encoding" in errors


def test_undo_retraces_every_statement(run_script):
    changes = ["start uniform", "revise a", "start empty", "revise b", "recall x", 'load "k.json"']
    changes += ["revise not a strength N for N in {2..4}", "marginalise b", "start { 0: b }"]
    head = ["var a, b", "revise a or b", "remember x", "revise not b", 'save "k.json"']

    def shown(*lines):
        return run_script("\n".join([*head, *lines, "show", "history"]))

    for kept in range(len(changes)):
        undone = len(changes) - kept
        assert shown(*changes[:kept])[0] == 0
        assert shown(*changes[:kept]) == shown(*changes, f"undo {undone}")
        assert shown(*changes[:kept]) == shown(*changes, *["undo"] * undone)
    assert "only 11 steps can be undone" in shown(*changes, "undo 12")[2]
    assert run_script('load "k.json"\nundo\nbelieves not b expect no')[0] == 0


def test_diff_is_about_the_last_statement(run_script):
    script = "var a\nrevise a\nvar c\ndiff\nrevise c strength N for N in {1..3}\ndiff"
    first, second = (
        answer["value"]["shifts"] for answer in json.loads(run_script(script, "--json")[1])
    )
    assert first == []
    assert [list(shift.values()) for shift in second] == [[3, "not c"]]


def test_inf_is_impossible(run_script):
    for start in ("{ inf: a  0: not a }", "weights { inf: a }"):
        status, output, errors = run_script(f"var a\nstart {start}\nrank a\nrevise a")
        assert (status, output) == (2, "rank a: inf\n")
        assert "line 4" in errors


def test_rules_alone_are_no_ranking(run_script):
    status, _, errors = run_script("var b, f\nrule (f | b)\nbelieves (f | b)")
    assert status == 2
    assert "'entails'" in errors
    assert "'start system z'" in errors


def test_models_on_the_command_line(tmp_path, capsys, run_script):
    run_script('var a, b\nstart weights { 2: a  inf: not a and not b }\nsave "m.wcnf"')
    assert main(["run", str(tmp_path / "m.wcnf"), "-e", "rank not b", "-e", "count"]) == 0
    assert capsys.readouterr().out == "rank not b: 2\ncount: 3\n"
    network = tmp_path / "n.bif"
    network.write_text(
        "network n {}\nvariable x { type discrete [ 2 ] { on, off }; }\n"
        "probability ( x ) { table 0.75, 0.25; }\n"
    )
    assert main(["run", str(network), "--epsilon", "0.5", "-e", "rank x = off expect 2"]) == 0
    assert run_script('load "n.bif" epsilon 0.5\nintervene x = off\nrank x = on expect inf')[0] == 0


def test_missing_files_and_folders(tmp_path, capsys):
    for path in (tmp_path / "missing.ocf", tmp_path):
        assert main(["run", str(path)]) == 2
        assert f"{path}: cannot read the file" in capsys.readouterr().err


def test_a_small_script_loads_nothing_that_it_does_not_need():
    program = (
        "import sys; from ocflogic.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "run", PENGUINS], capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "ocflogic.syntax.driver" in loaded
    assert loaded.isdisjoint(
        {"lark", "sympy", "dd", "z3", "matplotlib", "gymnasium", "joblib", "ocflogic.inference"}
    )


def test_check_can_be_expected(run_script):
    script = "var a, b\nrule (a | b)\ncheck expect yes\nrule (not a | b)\ncheck expect "
    assert (run_script(script + "no")[0], run_script(script + "yes")[0]) == (0, 1)
