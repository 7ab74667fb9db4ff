import io
import sys
import time

import pytest

from ocflogic.cli import run
from ocflogic.cli.main import main
from ocflogic.support import activity
from ocflogic.support.activity import status_line, working_on
from ocflogic.support.parallel import fan_out
from ocflogic.text import columns


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def screen(self):
        """The lines as they look after every carriage return."""
        lines = []
        for line in self.getvalue().split("\n"):
            shown = ""
            for part in line.split("\r"):
                shown = part + shown[len(part) :]
            lines.append(shown.rstrip())
        return lines

    def wait_for(self, text):
        end = time.monotonic() + 20
        while text not in self.screen()[-1]:
            assert time.monotonic() < end, self.getvalue()
            time.sleep(0.005)
        return self.screen()[-1]


@pytest.fixture
def new_terminal(monkeypatch):
    def start(quiet_seconds=0.01):
        monkeypatch.setattr(activity, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr(activity, "_REFRESH_SECONDS", 0.01)
        for name in ("stdout", "stderr"):
            monkeypatch.setattr(sys, name, terminal)
        return terminal

    terminal = Terminal()
    return start


def test_the_line_gives_way_to_output_and_leaves_no_trace(new_terminal):
    terminal = new_terminal()
    with status_line("advice"):
        working_on("the first question")
        assert terminal.wait_for("the first question [").endswith(" s; advice]")
        print("yes")
        working_on(lambda: "second")
        terminal.wait_for("second [")
    assert terminal.screen() == ["yes", ""]


def test_a_long_or_hostile_name_stays_text_on_one_line(new_terminal):
    terminal = new_terminal()
    with status_line("advice"):
        working_on("\x1b[2J\n" + "鳥" * 500)
        line = terminal.wait_for("鳥")
    assert line.startswith(r"\x1b[2J\n")
    assert line.endswith("advice]")
    assert columns(line) < 80


def test_quick_work_shows_nothing(new_terminal):
    terminal = new_terminal(quiet_seconds=60)
    with status_line("advice"):
        working_on(pytest.fail)
        time.sleep(0.05)
    assert not terminal.getvalue()


def test_a_file_or_pipe_gets_nothing(monkeypatch, capsys):
    monkeypatch.setattr(activity, "QUIET_SECONDS", 0)
    with status_line("advice"):
        time.sleep(0.05)
    assert capsys.readouterr() == ("", "")


def test_a_progress_bar_takes_the_line_and_the_advice(new_terminal):
    terminal = new_terminal(quiet_seconds=0.2)
    with status_line("advice"):
        list(fan_out(time.sleep, [0.15, 0.15], workers=1, progress="naps"))
    assert "2/2" in terminal.screen()[0]
    assert terminal.screen()[0].endswith("advice]")


@pytest.mark.parametrize(
    ("options", "advice"),
    [([], "with --timeout SECONDS"), (["--timeout", "9"], "--timeout is 9 s")],
)
def test_a_command_says_how_to_bound_it(new_terminal, monkeypatch, options, advice):
    terminal = new_terminal()
    monkeypatch.setattr(run, "run", lambda _: 0 if terminal.wait_for(advice) else 1)
    assert main(["run", "slow.ocf", *options]) == 0
