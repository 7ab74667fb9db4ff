"""Users' text inside HTML and LaTeX, where it must stay text."""

import html
from collections.abc import Iterable, Sequence

from ocflogic.text import printable

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*-`'!?"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)


def latex_text(text: str) -> str:
    """Text for LaTeX's text mode."""
    return printable(text).translate(_LATEX)


def html_text(text: str) -> str:
    """Text for HTML. Notebooks look for mathematics everywhere but in `code`."""
    style = "background:none;color:inherit;padding:0;white-space:pre-wrap"
    return f'<code style="{style}">{html.escape(printable(text))}</code>'


def html_table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> str:
    """A table for notebooks, with a note below it. Everything given is plain text."""

    def row(tag: str, cells: Sequence[str]) -> str:
        inner = "".join(f'<{tag} style="text-align:left">{html_text(c)}</{tag}>' for c in cells)
        return f"<tr>{inner}</tr>"

    head, body = row("th", header), "".join(row("td", cells) for cells in rows)
    table = f'<table style="margin-left:0"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return "".join(f"<div>{part}</div>" for part in (html_text(caption), table, html_text(note)))
