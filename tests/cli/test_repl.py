"""`ocflogic repl`, through prompt_toolkit with typed keys and through a pipe."""

import io
import sys
import threading

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from ocflogic.cli.main import main
from ocflogic.script.assistance import completions, highlighted
from ocflogic.script.help import help_text
from ocflogic.script.interpreter import Interpreter
from ocflogic.script.table import COMMANDS


def test_a_session_survives_mistakes_and_keeps_its_history(tmp_path, monkeypatch, capsys):
    history = tmp_path / "history"
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    keys = (
        "var a, b\rrevise c\rrevise (b |\r a) strength 3\rrank nonsense\x03degree (b | a)\rquit\r"
    )
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        pipe.send_text(keys)
        assert main(["repl", "--history", str(history)]) == 0
    output, errors = capsys.readouterr()
    assert output.splitlines()[1:] == ["3"]
    assert "undeclared name 'c'" in errors
    assert "+degree (b | a)" in history.read_text()


def test_piped_statements(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("var a\nrevise a and !a\nrevise a\nbelieves a\n"))
    assert main(["repl"]) == 2
    assert capsys.readouterr().out == "yes\n"


@pytest.mark.parametrize(
    ("before", "offered", "not_offered"),
    [
        ("rev", "revise", "bird"),
        ("revise (bi", "bird", "revise"),
        ("revise bird operator darwiche-p", "darwiche-pearl", "bird"),
        ("rank colour = ", "black", "bird"),
        ("rank colour in {black, wh", "white", "bird"),
        ("rank bird ", "xor", "bird"),
        ("rank bird ", "expect", "strength"),
        ("revise bird ", "for", "limit"),
        ("rank fo", "forall", "xor"),
        ("rank li", "likes", "likes(tom, 1)"),
        ("rank forall X in ", "pet", "bird"),
        ("var owns(", "pet", "bird"),
        ("rank forall X in pet: likes(", "X", "1"),
        ("rank likes(tom, ", "2", "tom"),
        ("rank coat(tom) != ", "long", "black"),
        ("entails bird system c mode weakly-", "weakly-sceptical", "bird"),
        ("start ", "network", "bird"),
    ],
)
def test_completion_follows_the_context(before, offered, not_offered):
    assert offered in completions(declared(), before)
    assert not_offered not in completions(declared(), before)


def declared():
    interpreter = Interpreter()
    script = """sort pet = {tom, rex}
        var bird, likes(pet, {1, 2})
        var colour in {black, white}
        var coat(pet) in {long, short}"""
    list(interpreter.run(script))
    return interpreter.session


def test_highlighting_keeps_the_text_and_tells_its_words_apart():
    line = 'rank  likes(X, 1) xor "bird" for X in pet # all of them'
    pieces = list(highlighted(declared(), line))
    assert "".join(text for _, text in pieces) == line
    kinds = {text.strip(): kind for kind, text in pieces}
    assert [kinds[text] for text in ("rank", "likes", "X", "1", "xor", '"bird"', "pet")] == [
        *("keyword", "", "index", "number", "keyword", "string", "sort")
    ]
    assert kinds["# all of them"] == "comment"


def test_help_names_every_statement():
    assert set(help_text().replace(",", " ").split()) >= set(COMMANDS)
    assert "strength" in help_text("revise")
    assert "did you mean 'revise'" in help_text("revize")


def test_tab_completes_at_the_prompt(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    with create_pipe_input() as pipe, create_app_session(pipe, DummyOutput()):
        pipe.send_text("var penguin\rcount peng\t")
        finish = threading.Timer(0.5, pipe.send_text, ["\rquit\r"])
        finish.start()
        assert main(["repl", "--history", ""]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["1"]


def test_a_failed_statement_changes_nothing(monkeypatch, capsys):
    lines = "var a(step)\nvar a({1..3})\nvar b, a(1)\nvar b\nrevise a(I), I < 3 for I in {1..3}\n"
    monkeypatch.setattr(sys, "stdin", io.StringIO(lines + "believes a(1)\ncount"))
    assert main(["repl"]) == 2
    assert capsys.readouterr().out == "no\n16\n"


def test_the_history_never_goes_into_a_base(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert main(["repl", "--history", str(tmp_path / "birds.cl")]) == 2
    assert not list(tmp_path.iterdir())
