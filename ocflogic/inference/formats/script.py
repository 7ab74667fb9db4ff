"""The base that a script's declarations, rules and facts make."""

import re
from functools import partial

from ocflogic.inference.contents import Contents, Place
from ocflogic.support.errors import OcfError
from ocflogic.syntax import printing
from ocflogic.syntax.parsing import as_conditional
from ocflogic.text import integer_text

_START = re.compile(r"(?:\s|#[^\n]*+)*+(?:var|rule|fact)\s(?!\s*(?:~>|\|~))", re.IGNORECASE)


def is_script(text: str, file: str | None) -> bool:
    """Whether the file's name or its first word marks a script."""
    return (file or "").lower().endswith(".ocf") or bool(_START.match(text))


def read_script(text: str, file: str | None) -> list[Contents]:
    """The one base of a script. Its other statements are parsed, but not run."""
    from ocflogic.syntax.statements import ScriptReader

    reader = ScriptReader()
    statements = list(reader.statements(text, file))
    rules, facts = ([s for s in statements if s.command == word] for word in ("rule", "fact"))
    if not rules and not facts and any(s.command not in ("var", "let") for s in statements):
        raise OcfError(
            "this script has no 'rule' or 'fact', so it is no belief base; "
            "to ask about the ranking that it builds, use 'believes' and 'ocflogic run'"
        ).in_file(file)
    places = partial(tuple, [Place(file, statement.line) for statement in rules + facts])
    conditionals = tuple(as_conditional(rule.arguments[0], reader.signature) for rule in rules)
    formulas = tuple(fact.arguments[0] for fact in facts)
    return [Contents(reader.signature, conditionals, formulas, find_places=places)]


def write_script(base: Contents) -> str:
    """A script, which can hold any base."""
    lines = []
    for variable in base.signature.variables:
        values = ", ".join(map(printing.word, variable.values))
        domain = "" if variable.is_boolean else f" in {{{values}}}"
        lines.append(f"var {printing.word(variable.name)}{domain}\n")
    for rule, strength in zip(base.rules, base.all_strengths, strict=False):
        lines.append(f"rule {rule}{f' strength {integer_text(strength)}' * (strength > 1)}\n")
    lines += [f"fact {fact}\n" for fact in base.facts]
    return "".join(lines)
