"""Every example in the manual runs, and its links and tables are true."""

import doctest
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from ocflogic import BeliefBase
from ocflogic.cli.main import main
from ocflogic.script.interpreter import Interpreter
from ocflogic.support import limits

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# `sh` blocks install or benchmark, and `text` and `json` blocks are no programs.
NOT_RUN = ("sh", "text", "json")
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def run_console(block, capsys):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command)
        assert program == "ocflogic"
        main(arguments)
        output, errors = capsys.readouterr()
        printed = output + errors * errors.startswith("error:")
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), printed


@each_page
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    ):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            report = []
            doctest.DocTestRunner(optionflags=FLAGS).run(
                examples, out=report.append, clear_globs=False
            )
            assert not report, "".join(report)
            names = examples.globs
        elif language == "console":
            run_console(block, capsys)
        elif language == "ocf":
            replies = Interpreter().run(block)
            assert not [reply.miss() for reply in replies if reply.as_expected is False]
        elif language == "cl":
            assert BeliefBase.from_text(block).rules
        else:
            assert language in NOT_RUN


@each_page
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    folders = "ocflogic|tests|examples|benchmarks|grammar|tools"
    for path, name in re.findall(rf"\b((?:{folders})/[\w/]+\.\w+)(?:::(\w+))?", text):
        source = (ROOT / path).read_text("utf-8")
        assert not name or re.search(rf"(?m)(?:def |class |^){name}\b", source), f"{path}::{name}"


def test_every_limit_is_stated():
    """Each limit needs a number of its own in the last column, so none hides behind another."""
    text = (ROOT / "docs" / "limits.md").read_text("utf-8")
    cells = " ".join(re.findall(r"([^|]*)\|$", text, re.MULTILINE))
    stated = Counter(re.findall(r"\d+(?:,\d{3})*(?: MiB)?", cells))
    actual = Counter(
        f"{value / 2**20:g} MiB" if name.endswith("BYTES") else f"{value:,}"
        for name, value in vars(limits).items()
        if name.isupper()
    )
    assert not actual - stated
