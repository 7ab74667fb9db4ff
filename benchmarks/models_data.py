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
EDGES = sorted({tuple(sorted(_chance.sample(range(60), 2))) for _ in range(260)})
FEES = [[_chance.randint(1, 99) for _ in range(15)] for _ in range(15)]  # of a worker for a job
PARCELS = [_chance.randint(20, 70) for _ in range(16)]
CARGO = [[_chance.randint(10, 100) for _ in range(3)] for _ in range(50)]  # worth, size, weight
