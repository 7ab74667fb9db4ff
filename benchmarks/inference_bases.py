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


def scattered(size: int, seed: int) -> str:
    """As many random rules (±x | ±y, ±z) as atoms."""
    rng = random.Random(seed)
    triples = (
        [f"{rng.choice(['', '!'])}a{i}" for i in rng.sample(range(size), 3)] for _ in range(size)
    )
    return cl_text([f"a{i}" for i in range(size)], [f"({x}|{y},{z})" for x, y, z in triples])


def grid(side: int, seed: int, reversed_share: float = 0) -> tuple[str, list[str]]:
    """Each cell of a square normally implies the two next ones, or with some chance the opposite.

    Half of the 20 queries are about three nearby cells. The others add two cells from anywhere to
    the antecedent of a rule.
    """
    rng = random.Random(seed)
    cells = {(i, j): f"x{i}_{j}" for i in range(side) for j in range(side)}
    atoms = list(cells.values())

    def literal(atom: str, negated: float = 0.5) -> str:
        return "!" * (rng.random() < negated) + atom

    rules = [
        (literal(cells[near], reversed_share), atom)
        for (i, j), atom in cells.items()
        for near in ((i + 1, j), (i, j + 1))
        if near in cells
    ]
    queries = []
    for then, given in rng.sample(rules, 10):
        i, j = rng.randrange(side - 2), rng.randrange(side - 2)
        x, y, z = rng.sample([cells[i + a, j + b] for a in range(3) for b in range(3)], 3)
        queries.append(f"({literal(x)}|{y},{literal(z)})")
        queries.append(f"({then}|{given},{','.join(map(literal, rng.sample(atoms, 2)))})")
    return cl_text(atoms, [f"({then}|{given})" for then, given in rules]), queries


def doubling(size: int) -> str:
    """Whoever verifies a rule falsifies all earlier ones, so each impact is twice the last."""
    rules = [
        f"({','.join([f'b{i}', *(f'a{j},!b{j}' for j in range(i))])}|a{i})" for i in range(size)
    ]
    return cl_text(["x", *(f"{letter}{i}" for i in range(size) for letter in "ab")], rules)


def pairs(size: int, p_first: bool = False) -> tuple[str, str]:
    """A base and a query that follows under `c`, whose antecedent has 2^size best worlds."""
    atoms = [f"{letter}{i}" for i in range(size) for letter in "ab"]
    atoms.insert(0 if p_first else len(atoms), "p")
    antecedent = ",".join(f"!(a{i},b{i})" for i in range(size))
    return cl_text(atoms, [f"({atom}|Top)" for atom in atoms]), f"(p|{antecedent})"


def birds(size: int) -> tuple[str, str]:
    """The penguin rules for each of many individuals, and a query about a flock of penguins."""
    atoms = [f"{letter}_{i}" for i in range(size) for letter in "bpfw"]
    shapes = ["(f_{0}|b_{0})", "(b_{0}|p_{0})", "(!f_{0}|p_{0})", "(w_{0}|b_{0})"]
    rules = [shape.format(i) for i in range(size) for shape in shapes]
    return cl_text(atoms, rules), f"(w_0|{','.join(f'p_{i}' for i in range(size))})"


def chain(size: int) -> tuple[str, str]:
    """Classes that each reverse their parent's rule on `f`. Does the last inherit `g`?"""
    rules = [f"(c{i}|c{i + 1})" for i in range(size - 1)] + _alternating(size) + ["(g|c0)"]
    return cl_text(["f", "g", *(f"c{i}" for i in range(size))], rules), f"(g|c{size - 1})"


def layers(size: int) -> tuple[str, str]:
    """The same with strict subclasses, which gives `size` layers, and a query about the first."""
    rules = _alternating(size) + [f"(Bottom|c{i + 1},!c{i})" for i in range(size - 1)]
    return cl_text(["f", *(f"c{i}" for i in range(size))], rules), "(f|c0)"


def _alternating(size: int) -> list[str]:
    return [f"({'!' * (i % 2)}f|c{i})" for i in range(size)]
