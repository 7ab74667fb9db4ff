"""Generated belief bases, as the text of `.cl` files, for benchmarks and tests."""

import random


def cl_text(atoms: list[str], rules: list[str]) -> str:
    listed = ",\n".join(rules)
    return f"signature\n{','.join(atoms)}\n\nconditionals\ngenerated{{\n{listed}\n}}\n"


def hierarchy(size: int, seed: int, exceptions: float = 0.4, deep: bool = False) -> tuple[str, str]:
    """A tree of classes with `size` rules, and ten queries about what a class inherits.

    Each class is normally a member of its parent, and has one or two properties. With the
    probability `exceptions` such a property contradicts an inherited one. In a `deep` tree the
    parent is one of the four latest classes.
    """
    rng = random.Random(seed)
    atoms, rules = ["c0", "p0"], ["(p0|c0)"]
    classes = {"c0": {"p0": True}}
    names = ["c0"]
    while len(rules) < size:
        parent, child = rng.choice(names[-4:] if deep else names), f"c{len(names)}"
        traits = classes[child] = dict(classes[parent])
        names.append(child)
        atoms.append(child)
        rules.append(f"({parent}|{child})")
        inherited = list(traits)
        rng.shuffle(inherited)
        for _ in range(min(rng.randint(1, 2), size - len(rules))):
            if inherited and rng.random() < exceptions:
                trait = inherited.pop()
            else:
                atoms.append(trait := f"p{len(atoms)}")
            traits[trait] = not traits.get(trait, False)
            rules.append(f"({'' if traits[trait] else '!'}{trait}|{child})")
    queries = []
    for name in rng.choices(names[1:], k=10):
        trait, holds = rng.choice(list(classes[name].items()))
        queries.append(f"({'' if holds else '!'}{trait}|{name})")
    return cl_text(atoms, rules), ",\n".join(queries)


def doubling(size: int) -> str:
    """Whoever verifies a rule falsifies all earlier ones, so each impact is twice the last."""
    rules = [
        f"({','.join([f'b{i}', *(f'a{j},!b{j}' for j in range(i))])}|a{i})" for i in range(size)
    ]
    return cl_text(["x", *(f"{letter}{i}" for i in range(size) for letter in "ab")], rules)
