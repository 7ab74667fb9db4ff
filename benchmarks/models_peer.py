"""The models of `models.py` in CPMpy, with its default solver. Each prints one answer.

They use global constraints where CPMpy has them, and leave out what the example scripts ask
beyond optima and counts: ties, conflicts and marginals.
"""

import re
import sys
from pathlib import Path

import cpmpy as cp
from models_data import CARGO, EDGES, FEES, ITEMS, OPERATIONS, PARCELS, ROOM


def least(constraints, cost):
    model = cp.Model(constraints, minimize=cost)
    assert model.solve()
    return int(model.objective_value())


def count(constraints):
    return cp.Model(constraints).solveAll()


def adder():
    first, second, shown = 1234567890, 987654321, 2222353283
    state, wire = cp.intvar(0, 2, shape=(32, 5)), cp.boolvar(shape=(32, 5))
    a, b = cp.boolvar(shape=32), cp.boolvar(shape=32)
    constraints, into = [], cp.BoolVal(False)
    for i in range(32):
        half, out, both, passed, carry = wire[i]
        laws = [a[i] ^ b[i], half ^ into, a[i] & b[i], half & into, both | passed]
        for gate, law in enumerate(laws):
            works, stuck = state[i, gate] == 0, state[i, gate] == 2
            constraints.append(wire[i, gate] == ((works & law) | stuck))
        constraints += [a[i] == first >> i & 1, b[i] == second >> i & 1, out == shown >> i & 1]
        into = carry
    return least([*constraints, into == shown >> 32], cp.sum(state != 0))


def budget():
    has = cp.boolvar(shape=6)
    motor, rack, lights, dynamo, _, _ = has
    frame, gears, belt = cp.intvar(0, 2), cp.intvar(1, 22), cp.boolvar()
    price = cp.cpm_array([300, 450, 1400])[frame] + 15 * gears + 120 * belt
    price += cp.sum(has * [900, 40, 60, 90, 250, 30])
    missed = 6 * ~motor + 4 * ~lights + 3 * (gears < 8) + 3 * (frame == 0) + 2 * ~belt
    missed += cp.sum(~has)
    rules = [cp.InDomain(gears, [1, 3, 8, 11, 22]), belt.implies(gears <= 11), cp.sum(has) <= 4]
    rules += [(frame == 2).implies(~rack), lights.implies(dynamo ^ motor)]
    least([*rules, price <= 1700], missed)
    return least([*rules, price <= 900], missed) - least(rules, missed)


def timetable():
    time, place = cp.intvar(1, 5, shape=12), cp.intvar(0, 2, shape=12)
    cost = 3 * cp.sum(time[:4] == 1) + 2 * cp.sum(time == 5) + cp.sum(place == 2)
    cost += 2 * cp.sum(place[2::3] != 1) + cp.sum(time[c + 1] != time[c] + 1 for c in (0, 4, 8))
    rules = [cp.AllDifferent(3 * time + place)]
    rules += [cp.AllDifferent(time[c : c + 4]) for c in (0, 4, 8)]
    rules += [(time[c] < time[c + 1]) & (place[c] == 0) for c in (0, 4, 8)]
    return least([*rules, time[0] == 1], cost) - least(rules, cost)


def robot():
    at = cp.intvar(1, 20, shape=31)
    seen = {4: 5, 8: 8, 12: 2, 13: 12, 18: 15, 24: 18, 30: 20}
    cost = cp.sum(at[1:] == at[:-1]) + 2 * cp.sum(at[1:] < at[:-1])
    cost += 4 * cp.sum(at[step] != cell for step, cell in seen.items())
    rules = [at[1:] - at[:-1] <= 1, at[1:] - at[:-1] >= -1, at[0] == 1]
    return least([*rules, at[12] == 2], cost) - least(rules, cost)


def peaceful(queens):
    rows = list(range(len(queens)))
    return [cp.AllDifferent(queens), cp.AllDifferent(queens + rows), cp.AllDifferent(queens - rows)]


def money():
    s, e, n, d, m, o, r, y = digits = cp.intvar(0, 9, shape=8)
    send, more = 1000 * s + 100 * e + 10 * n + d, 1000 * m + 100 * o + 10 * r + e
    total = 10000 * m + 1000 * o + 100 * n + 10 * e + y
    return count([cp.AllDifferent(digits), s > 0, m > 0, send + more == total])


def sudoku():
    cell = cp.intvar(1, 9, shape=(9, 9))
    boxes = [cell[r : r + 3, c : c + 3] for r in (0, 3, 6) for c in (0, 3, 6)]
    script = (Path(__file__).parent.parent / "examples" / "sudoku.ocf").read_text()
    clues = re.findall(r"cell\((\d), (\d)\) = (\d)", script.partition("count")[0])
    given = [cell[int(r) - 1, int(c) - 1] == int(n) for r, c, n in clues]
    return count([*map(cp.AllDifferent, [*cell, *cell.T, *boxes]), *given])


def thirty_queens():
    queens = cp.intvar(1, 30, shape=30)
    return 0 if cp.Model([*peaceful(queens), queens[0] == 1]).solve() else "inf"


def magic_square():
    c = cp.intvar(1, 25, shape=(5, 5))
    lines = [*c, *c.T, [c[i, i] for i in range(5)], [c[i, 4 - i] for i in range(5)]]
    return 0 if cp.Model([cp.AllDifferent(c), *(cp.sum(x) == 65 for x in lines)]).solve() else "inf"


def knapsack():
    take, (sizes, worths) = cp.boolvar(shape=len(ITEMS)), zip(*ITEMS, strict=True)
    return least([cp.sum(take * sizes) <= ROOM], cp.sum(~take * worths))


def job_shop():
    begin, end = cp.intvar(0, 400, shape=len(OPERATIONS)), cp.intvar(0, 400)
    rules = []
    for i, (job, _, length) in enumerate(OPERATIONS):
        is_last = i + 1 == len(OPERATIONS) or OPERATIONS[i + 1][0] != job
        rules.append(begin[i] + length <= (end if is_last else begin[i + 1]))
    for machine in range(6):
        own = [(begin[i], length) for i, (_, m, length) in enumerate(OPERATIONS) if m == machine]
        starts, lengths = map(list, zip(*own, strict=True))
        rules.append(cp.NoOverlap(starts, lengths, [start + length for start, length in own]))
    return least(rules, end)


def two_budgets():
    take, (worths, sizes, weights) = cp.boolvar(shape=len(CARGO)), zip(*CARGO, strict=True)
    rules = [cp.sum(take * sizes) <= ROOM, cp.sum(take * weights) <= ROOM]
    return least(rules, cp.sum(~take * worths))


def colouring():
    colour = cp.intvar(1, 8, shape=60)
    return 8 - least([colour[a] != colour[b] for a, b in EDGES], cp.max(colour))


def assignment():
    job = cp.intvar(0, len(FEES) - 1, shape=len(FEES))
    cost = cp.sum(cp.cpm_array(fees)[chosen] for fees, chosen in zip(FEES, job, strict=True))
    return least([cp.AllDifferent(job), job[0] == 0], cost) - least([cp.AllDifferent(job)], cost)


def bin_packing():
    place = cp.intvar(1, 10, shape=len(PARCELS))
    rules = [cp.sum((place == number) * PARCELS) <= 100 for number in range(1, 11)]
    return 10 - least(rules, cp.max(place))


def production():
    a, b, c, d = cp.intvar(0, 100, shape=4)
    rules = [2 * a + 3 * b + c + 4 * d <= 240, 3 * a + b + 2 * c + 2 * d <= 200]
    return -least([*rules, a + 2 * b + 3 * c + d <= 180], -(7 * a + 9 * b + 5 * c + 11 * d))


def golomb_ruler():
    x = cp.intvar(0, 49, shape=7)
    gaps = [x[j] - x[i] for j in range(7) for i in range(j)]
    return 49 - least([x[0] == 0, x[:-1] < x[1:], cp.AllDifferent(gaps)], x[6])


MODELS = {
    "adder": adder,
    "budget": budget,
    "timetable": timetable,
    "robot": robot,
    "queens": lambda: count(peaceful(cp.intvar(1, 8, shape=8))),
    "money": money,
    "sudoku": sudoku,
    "at most 3 of 40": lambda: count([cp.sum(cp.boolvar(shape=40)) <= 3]),
    "30 queens": thirty_queens,
    "magic square": magic_square,
    "knapsack": knapsack,
    "two budgets": two_budgets,
    "job shop": job_shop,
    "colouring": colouring,
    "assignment": assignment,
    "bin packing": bin_packing,
    "production": production,
    "Golomb ruler": golomb_ruler,
}

if __name__ == "__main__":
    print(MODELS[sys.argv[1]]())
