"""Damaged copies of saved files, with checksums that let them reach the code that reads them."""

import copy
import json
import random

from ocflogic.support.documents import checksum, json_text
from ocflogic.support.integers import read_integer

JUNK = [
    None,
    True,
    -1,
    0,
    1,
    7,
    10**30,
    10**5000,
    0.5,
    -1e300,
    "",
    "a",
    "action",
    "(",
    [],
    [[]],
    {},
]


def damaged_copies(source, target, count, seed=0):
    """Write `count` versions of `source` to `target`, and yield after each."""
    rng = random.Random(seed)
    original = json.loads(source.read_text(encoding="utf-8"), parse_int=read_integer)
    for _ in range(count):
        document = copy.copy(original)
        parent, key = document, rng.choice(list(document))
        while isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.85:
            parent[key] = child = copy.copy(parent[key])
            parent = child
            key = rng.choice(list(child) if isinstance(child, dict) else range(len(child)))
        if rng.random() < 0.15:
            del parent[key]
        else:
            parent[key] = rng.choice(JUNK)
        target.write_text(json_text(document | {"sha256": checksum(document)}), encoding="utf-8")
        yield
