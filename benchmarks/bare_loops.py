"""Each agent as one function for one task: no Gymnasium, no classes, no checks, no history.

These are the yardsticks of `learning.py`. Each returns the length and the return of its episodes.
"""

import itertools
import random

import numpy as np

from ocflogic.rl import CliffWalk, Sphere

EPSILON = 0.1


def sphere_tables(moves):
    sphere = Sphere(detection=1, moves=moves)
    near, legal = [], []
    for sphere.position in range(128):
        seen, info = sphere.observe()
        near.append(seen.astype(bool))
        legal.append(np.flatnonzero(info["action_mask"]).tolist())
    return near, legal, sphere.outcomes


SPHERES = {moves: sphere_tables(moves) for moves in ("jump", "compass")}


def cliff_tables():
    cliff = CliffWalk()
    return [cliff.observe()[0] for cliff.position in range(48)], cliff.outcomes


VIEWS, CLIFF = cliff_tables()
SIZES = (3, 3, 3, 16, 4, 4)


def highest(values, legal):
    best = max([values[action] for action in legal])
    return [action for action in legal if values[action] == best]


def as_bits(seen):
    return int.from_bytes(np.packbits(seen).tobytes())


def walk_sphere(seed, episodes, moves, encode, preferred, learn, review=None, cascade=None):
    near, legal, outcomes = SPHERES[moves]
    rng, draw = random.Random(seed), np.random.default_rng(seed).random
    curve = []
    for _ in range(episodes):
        node, seen, steps = 0, encode(near[0] & (draw(128) < 0.5)), []
        for _ in range(100):
            choices = legal[node]
            if cascade and rng.random() >= EPSILON:
                choices = cascade(seen, choices)
            if rng.random() >= EPSILON:
                choices = preferred(seen, choices)
            action = rng.choice(choices)
            arrival, reward, done = outcomes[node][action]
            now = encode(near[arrival] & (draw(128) < 0.5))
            steps.append((seen, legal[node], action, reward, now, legal[arrival], done))
            if learn:
                learn(*steps[-1])
            node, seen = arrival, now
            if done:
                break
        if review:
            review(reversed(steps))
        curve.append((len(steps), reward))
    return curve


def sphere_q(seed, episodes, threshold=None):
    """`plain`, or with a threshold `ocf`."""
    q, worlds = {}, []

    def preferred(seen, legal):
        return highest(q[seen], legal) if seen in q else legal

    def similar(seen):
        return [
            w for w in worlds if (w[0] & seen).bit_count() > threshold * (w[0] | seen).bit_count()
        ]

    def filtered(seen, legal):
        known = [w for w in similar(seen) if w[1] in legal]
        least = min([w[2] for w in known], default=None)
        return list({w[1] for w in known if w[2] == least}) or legal

    def learn(seen, legal, action, reward, now, next_legal, done):
        if not done and now in q:
            reward += 0.6 * max([q[now][a] for a in next_legal])
        if reward:
            q.setdefault(seen, [0.0] * 128)[action] = reward
        if threshold is not None and len(best := preferred(seen, legal)) == 1:
            believe(worlds, similar(seen), seen, best[0])

    cascade = None if threshold is None else filtered
    return walk_sphere(seed, episodes, "jump", as_bits, preferred, learn, cascade=cascade)


def believe(worlds, similar, seen, action):
    verified = [w[2] for w in similar if w[1] == action]
    falsified = [w for w in similar if w[1] != action]
    against = min([w[2] for w in falsified], default=None)
    if not verified:
        verified = [1 + max(w[2] for w in worlds) if len(falsified) < len(worlds) else 0]
        worlds.append([seen, action, verified[0]])
    if against is not None and against <= min(verified):
        for world in falsified:
            world[2] += max(verified) + 1 - against
        least = min(w[2] for w in worlds)
        for world in worlds:
            world[2] -= least


def sphere_ranked(seed, episodes):
    worlds = [[] for _ in range(128)]

    def ranks(seen, legal):
        return {
            a: min(r)
            for a in legal
            if worlds[a] and (r := [w[1] for w in worlds[a] if w[0] & seen])
        }

    def preferred(seen, legal):
        known = ranks(seen, legal)
        least = min(known.values(), default=None)
        return [action for action in known if known[action] == least] or legal

    def learn(seen, legal, action, reward, now, next_legal, done):
        left = 0 if done else 1 + min(ranks(now, next_legal).values(), default=np.inf)
        if left < np.inf:
            similar = [w for w in worlds[action] if w[0] & seen]
            for world in similar:
                world[1] = min(world[1], left)
            if not similar:
                worlds[action].append([seen, left])

    return walk_sphere(seed, episodes, "jump", as_bits, preferred, learn, again(learn))


def again(learn):
    return lambda steps: [learn(*step) for step in steps]


def sphere_linear(seed, episodes, moves, discount, step_size):
    weights = np.zeros((128, 128 if moves == "jump" else 4))

    def q(seen):
        return (weights[seen].sum(axis=0) / len(seen)).tolist()

    def learn(seen, legal, action, reward, now, next_legal, done):
        if not done:
            ahead = q(now)
            reward += discount * max([ahead[a] for a in next_legal])
        column = weights[:, action]
        column[seen] += step_size * (reward - column[seen].sum() / len(seen))

    def preferred(seen, legal):
        return highest(q(seen), legal)

    return walk_sphere(seed, episodes, moves, nonzero, preferred, learn, again(learn))


def nonzero(seen):
    return seen.nonzero()[0]


def compass_ranked(seed, episodes):
    ranks, expected = np.zeros((128, 4), int), np.zeros(128)

    def preferred(seen, legal):
        return highest((-ranks[seen].min(axis=0)).tolist(), legal)

    def review(steps):
        outcome = None
        for seen, _, action, reward, now, _, done in steps:
            ahead = 0 if done else expected[now].sum() / len(now)
            outcome = reward + 0.93 * (ahead if outcome is None else (ahead + outcome) / 2)
            gap = outcome - expected[seen].sum() / len(seen)
            expected[seen] += 0.2 * gap
            column = ranks[:, action]
            column[seen] += round(0.02 * (-1000 * gap - column[seen].min()))

    return walk_sphere(seed, episodes, "compass", nonzero, preferred, None, review)


def walk_cliff(seed, episodes, epsilon=EPSILON, cascade=None, learn=None, review=None):
    """Alone, this is `plain`."""
    rng, q, curve = random.Random(seed), {}, []
    for _ in range(episodes):
        cell, total, length, done = 0, 0, 0, False
        state = (*VIEWS[0], rng.randrange(4), rng.randrange(4))
        while not done and length < 100:
            values, choices = q.setdefault(state, [0.0] * 4), range(4)
            if cascade and rng.random() >= epsilon:
                choices = cascade(state)
            if rng.random() >= epsilon:
                choices = highest(values, choices)
            action = rng.choice(choices)
            cell, reward, done = CLIFF[cell][action]
            now = (*VIEWS[cell], rng.randrange(4), rng.randrange(4))
            ahead = 0 if done or now not in q else max(q[now])
            values[action] += 0.5 * (reward + 0.9 * ahead - values[action])
            if learn:
                learn(state, action, reward, now, done, values)
            state, total, length = now, total + reward, length + 1
        if review:
            review()
        curve.append((length, total))
    return curve


def cliff_counting(seed, episodes, agent):
    """`old`, `new` or `new-2010`."""
    ranks, counts, settled = np.zeros((4, *SIZES), object), {}, set()
    pairs = [(i, j) for j in range(6) for i in range(j)]

    def filtered(state):
        return highest([-rank for rank in ranks[:, *state].tolist()], range(4))

    def learn(state, action, reward, now, done, values):
        if values.count(max(values)) > 1:
            return
        best, most, pattern = values.index(max(values)), 4, tuple(enumerate(state))
        for i, j in pairs:
            key = (best, i, state[i], j, state[j])
            counts[key] = count = counts.get(key, 0) + 1
            if count > most:
                most, pattern = count, ((i, state[i]), (j, state[j]))
        if (best, pattern) not in settled:
            if revise(ranks, dict(pattern), best, agent):
                settled.clear()
            else:
                settled.add((best, pattern))

    return walk_cliff(seed, episodes, cascade=filtered, learn=learn)


def revise(ranks, pattern, best, agent):
    """Ranks are left unnormalised, which changes no choice."""
    block = ranks[:, *(pattern.get(i, slice(None)) for i in range(6)), None]
    others = [action for action in range(4) if action != best]
    against = min(block[action].min() for action in others)
    trigger = block[best].max() if agent == "new" else block[best].min()
    if against > trigger:
        return False
    if agent == "old":
        block[best] += against - trigger
    step = 1 if agent == "old" else block[best].max() + 1 - against
    for action in others:
        block[action] += step
    return True


def cliff_all_subsets(seed, episodes):
    """The direct way to `selective`: a Q-table and a reward error for every subset of variables."""
    subsets = [s for size in range(7) for s in itertools.combinations(range(6), size)]
    strides = np.zeros((len(subsets), 6), int)
    sizes = []
    for row, subset in zip(strides, subsets, strict=True):
        stride = 1
        for variable in subset:
            row[variable], stride = stride, stride * SIZES[variable]
        sizes.append(stride)
    starts = np.cumsum([0, *sizes[:-1]])
    q, means, visits = (np.zeros((4, sum(sizes))) for _ in range(3))
    errors, chosen = np.zeros(len(subsets)), [0]

    def filtered(state):
        return highest(q[:, starts[chosen[0]] + strides[chosen[0]] @ state].tolist(), range(4))

    def learn(state, action, reward, now, done, values):
        cells = starts + strides @ state
        ahead = 0 if done else q[:, starts + strides @ now].max(axis=0)
        q[action][cells] += 0.5 * (reward + 0.9 * ahead - q[action][cells])
        mean, seen = means[action][cells], visits[action][cells]
        errors[:] += (reward - np.where(seen > 0, mean, mean[0])) ** 2
        visits[action][cells] = seen + 1
        means[action][cells] = mean + (reward - mean) / (seen + 1)

    def review():
        chosen[0] = errors.argmin()

    return walk_cliff(seed, episodes, cascade=filtered, learn=learn, review=review)
