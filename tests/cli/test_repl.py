"""`ocflogic repl`, through prompt_toolkit with typed keys and through a pipe."""

import io
import sys

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from ocflogic.cli.main import main
from ocflogic.cli.repl import completions
from ocflogic.syntax.statements import ScriptReader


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
    ],
)
def test_completion_follows_the_context(before, offered, not_offered):
    reader = ScriptReader()
    list(reader.statements("var bird\nvar colour in {black, white}"))
    assert offered in completions(reader, before)
    assert not_offered not in completions(reader, before)
