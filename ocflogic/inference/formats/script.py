"""The base that a script's declarations, rules and facts make."""

import re
from collections import Counter
from functools import partial

from ocflogic.inference.contents import Contents, Place
from ocflogic.support.errors import OcfError
from ocflogic.syntax.printing import word
from ocflogic.text import integer_text

# A connective after the first word shows that it is an atom of a KLM file.
_START = re.compile(
    r"(?:\s|#[^\n]*+)*+(?:var|sort|let|include|rule|fact)\s(?!\s*(?:[-=~]>|[<&|∧∨→↔]))",
    re.IGNORECASE,
)


def is_script(text: str, file: str | None) -> bool:
    """Whether the file's name or its first word marks a script."""
    return (file or "").lower().endswith(".ocf") or bool(_START.match(text))


def read_script(text: str, file: str | None) -> list[Contents]:
    """The one base of a script. Its other statements are parsed, but not run."""
    from ocflogic.syntax.script_base import read_base

    signature, rules, facts, has_other_statements = read_base(text, file)
    if has_other_statements and not rules and not facts:
        raise OcfError(
            "this script has no 'rule' or 'fact', so it is no belief base; "
            "to ask about the ranking that it builds, use 'believes' and 'ocflogic run'"
        ).in_file(file)
    places = partial(tuple, [Place(*entry[2:]) for entry in (*rules, *facts)])
    conditionals, formulas = tuple(r.query for r in rules), tuple(f.query for f in facts)
    strengths = tuple(rule.strength for rule in rules)
    return [Contents(signature, conditionals, formulas, strengths, find_places=places)]


def write_script(base: Contents) -> str:
    """A script, which can hold any base."""
    from ocflogic.syntax.script_base import declarations_text

    lines, uses = [declarations_text(base.signature)], Counter(place.label for place in base.places)
    # A label names one statement, so the instances of a `for` lose theirs.
    labels = [f"{word(p.label)}: " if p.label and uses[p.label] == 1 else "" for p in base.places]
    for label, rule, strength in zip(labels, base.rules, base.all_strengths, strict=False):
        option = f" strength {integer_text(strength)}" if strength > 1 else ""
        lines.append(f"rule {label}{rule}{option}\n")
    for label, fact in zip(labels[len(base.rules) :], base.facts, strict=True):
        lines.append(f"fact {label}{fact}\n")
    return "".join(lines)
