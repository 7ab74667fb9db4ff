"""Gymnasium's Taxi with two futile variables: plain Q-learning beside an agent that ignores them.

python examples/taxi.py [RUNS]
"""

import statistics
import sys
import warnings

import gymnasium

from ocflogic.rl import (
    FutileVariables,
    LoopWarning,
    QLearner,
    SelectiveAgent,
    Task,
    evaluate,
    train,
)

EPISODES = 150
STANDS = ["red", "green", "yellow", "blue"]
PLACES = [*STANDS, "aboard"]


def taxi(futile):
    env = gymnasium.make("Taxi-v4")

    def decode(observation):
        state, *noise = observation
        row, column, passenger, destination = env.unwrapped.decode(state)
        return row, column, PLACES[passenger], STANDS[destination], *noise

    variables = {"row": range(5), "column": range(5), "passenger": PLACES, "destination": STANDS}
    return Task(
        FutileVariables(env, len(futile)),
        variables=variables | dict.fromkeys(futile, range(4)),
        decode=decode,
        actions=["south", "north", "east", "west", "pickup", "dropoff"],
    )


runs = int(sys.argv[1]) if len(sys.argv) > 1 else 1
noisy = taxi(futile=["weather", "radio"])
warnings.simplefilter("ignore", LoopWarning)  # The Q-learners are far from done, and often loop.
print(f"mean return without exploring, after {EPISODES} episodes")
for label, task, kind in [
    ("plain, nothing futile", taxi(futile=[]), QLearner),
    ("plain", noisy, QLearner),
    ("selective", noisy, SelectiveAgent),
]:
    returns = []
    for seed in range(runs):
        agent = kind(task)
        train(agent, task, EPISODES, seed=seed)
        returns += evaluate(agent, task, seed=seed).rewards
    print(f"{label:>22}: {statistics.mean(returns):6.1f}")

print("\nwhat matters:", ", ".join(agent.relevant))
print(agent, end="\n\n")
print(agent.why(*noisy.env.reset(seed=0)), end="\n\n")

fare = "row = 0 and column = 0 and passenger = red and destination = blue"
print("picks up a waiting fare:", agent.ranking().believes(f"(action = pickup | {fare})"))
