"""What `help` prints at the prompt."""

import textwrap

from ocflogic.script.table import COMMANDS, SECTIONS
from ocflogic.support.errors import unknown

_FORMULAS = """\
Formulas     not  and  or  xor  ->  <->      x = 2   x in {1..3}   x + 5 >= 2 * y
             forall X in s: p(X)   exists X in s: p(X)   sum(p(X) for X in s) <= 1
Conditional  (B | A)
Any statement can end in `for X in s if ...`, and a query in `expect ...`.
`help revise` explains one statement. Tab completes, Ctrl-C stops, and quit or Ctrl-D leaves."""


def help_text(topic: str = "") -> str:
    """An overview of the language, or the usage of one statement."""
    if topic in COMMANDS:
        command = COMMANDS[topic]
        return "\n  ".join([command.usage, *textwrap.wrap(command.summary, 94)])
    if topic:
        return unknown("there is no statement", topic, COMMANDS)
    lines = []
    for section, commands in SECTIONS.items():
        names = ", ".join(command.usage.split()[0] for command in commands)
        lines.append(textwrap.fill(f"{section:<13}{names}", 96, subsequent_indent=" " * 13))
    return "\n".join([*lines, _FORMULAS])
