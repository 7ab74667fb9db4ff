"""The one table of file formats for bases, from which reading, saving and the help come."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ocflogic.inference.contents import Contents
from ocflogic.inference.formats import cl, klm, script, tweety
from ocflogic.inference.formats.dialect import Dialect, with_plain_line_ends
from ocflogic.support.errors import OcfError
from ocflogic.text import shorten


class Format(NamedTuple):
    """`mark` tells users how `recognises` knows a file by its text and name.

    A format with a `dialect` also serves for queries, and one with an `ending` is written.
    """

    title: str
    mark: str
    recognises: Callable[[str, str | None], bool]
    read: Callable[[str, str | None], list[Contents]]
    dialect: Dialect | None = None
    ending: str | None = None
    write: Callable[[Contents], str] | None = None


# A file has the first format that recognises it.
FORMATS = (
    Format(
        "script",
        "its name ends in `.ocf`, or it starts with a declaration, a rule or a fact",
        script.is_script,
        script.read_script,
        ending=".ocf",
        write=script.write_script,
    ),
    Format(".cl", "it starts with `signature`", cl.is_cl, cl.read_cl, cl.CL, ".cl", cl.write_cl),
    Format("KLM", "it has a rule with `~>` or `|~`", klm.is_klm, klm.read_klm, klm.KLM),
    Format("TweetyProject", "any other file", lambda *_: True, tweety.read_tweety, tweety.TWEETY),
)


def read_bases(text: str, file: str | None) -> list[Contents]:
    """The bases in a file of any format."""
    text = with_plain_line_ends(text)
    found = next(format for format in FORMATS if format.recognises(text, file))
    if found is FORMATS[-1] and not cl.first_word(text):
        raise OcfError("there is no belief base in the text, only blanks or comments").in_file(file)
    return found.read(text, file)


def file_text(base: Contents, file: str) -> str:
    """A base in the format that a file's name asks for; under any other name, as `.cl`."""
    for format in FORMATS:
        if format.ending and format.write and file.lower().endswith(format.ending):
            return format.write(base)
    return cl.write_cl(base)


def choose(bases: Sequence[Contents], name: str | None, file: str | None) -> Contents:
    """The only base, or the only one of that name."""
    matching = [base for base in bases if name in (None, base.name)]
    if len(matching) == 1:
        return matching[0]
    names = shorten(", ".join(base.name or "(unnamed)" for base in bases), 1000)
    if name is None:
        cause = f"there are {len(bases)} bases, so name one: {names}"
    else:
        cause = (
            f"{len(matching) or 'no'} bases are named '{shorten(str(name))}'; there are: {names}"
        )
    raise OcfError(cause).in_file(file)
