"""The random instances that `models.py` and `models_peer.py` share."""

import random

_chance = random.Random(1)
ROOM = 1000
ITEMS = [(_chance.randint(10, 100), _chance.randint(10, 100)) for _ in range(40)]  # size, worth
# Six jobs, each on six machines in an order of its own: job, machine, duration.
OPERATIONS = [
    (job, machine, _chance.randint(5, 40))
    for job in range(6)
    for machine in _chance.sample(range(6), 6)
]
