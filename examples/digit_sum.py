"""Reading four noisy digits whose sum is known, as with a check digit.

A recogniser gives a ranking for each digit. Their combination is an ordinary ranking, so the known
sum is one call of `condition`, and it corrects most digits that are misread alone.
"""

import random
from functools import reduce

from ocflogic import Ranking
from ocflogic.features import Recogniser

FONT = """
.###. ..#.. .###. ####. ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# ....# ..##. #.... .#... ....# #...# #...#
#..## ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#
#.#.# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .####
##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....#
#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ...#.
.###. .###. ##### ####. ...#. .###. .###. .#... .###. .##..
"""
GLYPHS = ["".join(FONT.split()[digit::10]) for digit in range(10)]
NOISE = 0.2
PLACES = ["a", "b", "c", "d"]
NUMBERS = 50
rng = random.Random(1)


def photograph(digit):
    """The positions of the pixels that look dark. One pixel in five is wrong."""
    return {
        at for at, pixel in enumerate(GLYPHS[digit]) if (pixel == "#") != (rng.random() < NOISE)
    }


def best_digits(ranking):
    [(world, _)] = ranking.most_plausible()
    return [world[place] for place in PLACES]


reader = Recogniser({"digit": range(10)})
reader.fit((photograph(digit), digit) for _ in range(40) for digit in range(10))
print(reader)

right_alone = right_with_sum = 0
for _ in range(NUMBERS):
    digits = rng.choices(range(10), k=len(PLACES))
    each = [
        reader.ranking(photograph(digit), rename={"digit": place})
        for place, digit in zip(PLACES, digits, strict=True)
    ]
    seen = reduce(Ranking.combine, each)
    known = seen.condition(f"a + b + c + d = {sum(digits)}")
    right_alone += best_digits(seen) == digits
    right_with_sum += best_digits(known) == digits

print(f"numbers read right, of {NUMBERS}: {right_alone} alone, {right_with_sum} with the sum known")
