"""Configure a bicycle: strict constraints, defaults, and a customer who changes their mind."""

from ocflogic import OcfError, Ranking

OPTIONS = {
    "use": ["city", "touring", "trail", "race"],
    "frame": ["steel", "aluminium", "carbon"],
    "gears": [1, 3, 8, 11, 22],
    "drive": ["chain", "belt"],
    "tyres": [25, 32, 42, 60],
    "brakes": ["rim", "disc", "coaster"],
    "motor": bool,
    "rack": bool,
}
CONSTRAINTS = [
    "drive = belt -> gears in {1, 3, 8, 11}",
    "brakes = coaster -> gears in {1, 3}",
    "tyres = 60 or motor -> brakes = disc",
    "frame = carbon -> not rack",
    "use = race -> not motor",
]
DEFAULTS = [
    "(frame = aluminium | true)",
    "(drive = chain | true)",
    "(brakes = disc | true)",
    "(not motor | true)",
    "(gears = 8 | use = city)",
    "(tyres = 42 | use in {city, touring})",
    "(rack | use in {city, touring})",
    "(frame = steel | use = touring)",
    "(gears = 22 | use in {touring, race})",
    "(gears = 11 | use = touring and drive = belt)",
    "(tyres = 60 and gears = 11 and not rack | use = trail)",
    "(frame = carbon and tyres = 25 | use = race)",
]


def propose(label, ranking):
    choices = ranking.plausible_values()
    print(f"{label}:", ", ".join(f"{n} {'/'.join(map(str, v))}" for n, v in choices.items()))


def main():
    catalogue = Ranking.uniform(OPTIONS)
    for constraint in CONSTRAINTS:
        catalogue = catalogue.constrain(constraint)
    catalogue = catalogue.c_revise(DEFAULTS)
    print(f"{catalogue.count()} of {catalogue.signature.size} bicycles can be built")

    touring = catalogue.condition("use = touring")
    propose("for touring", touring)
    with_belt = touring.condition("drive = belt")
    propose("with a belt", with_belt)
    try:
        with_belt.condition("gears = 22")
    except OcfError as error:
        print(f"22 gears: {error}")
    propose("without the belt again", with_belt.undo())
    print("next best frames:", with_belt.most_plausible(3, over="frame"))


if __name__ == "__main__":
    main()
