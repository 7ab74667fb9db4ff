"""Characters that get into names by accident, as when text is copied from a PDF or a web page."""

import unicodedata

# Persian and the Indic scripts need these between letters.
_JOINERS = "\u200c\u200d"
# Unicode counts these as letters or marks, but they show nothing.
_BLANK = "\u034f\u115f\u1160\u3164\uffa0\u2800"
_PLAIN = {"–": "-", "—": "-", "−": "-", "“": '"', "”": '"', "„": '"', "∣": "|", "×": "*", "·": "*"}


def stray_character(name: str) -> str | None:
    """The cause of an error, if a name without quotes has punctuation or something invisible."""
    for position, character in enumerate(name):
        if character in _JOINERS:
            around = name[max(0, position - 1) : position + 2]
            if len(around) == 3 and not around[0].isascii() and not around[2].isascii():
                continue
        elif character not in _BLANK and _belongs_in_names(character):
            continue
        title = unicodedata.name(character, "a character without a name").lower()
        plain = _PLAIN.get(character) or unicodedata.normalize("NFKC", character)
        if plain.isascii():
            advice = f"type '{plain}' instead"
        else:
            advice = "remove it; in a script or a formula, a name in double quotes may have it"
        return f"there is a stray U+{ord(character):04X} ({title}); {advice}"
    return None


def _belongs_in_names(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LMN" or category in ("So", "Sc", "Sk") or f"a{character}".isidentifier()
