"""JSON on standard output."""

from typing import Any

from ocflogic.support.documents import json_text


def print_json(value: Any) -> None:
    """Print JSON in ASCII, which every terminal and encoding leaves alone."""
    print(json_text(value, levels=1, ascii_only=True))
