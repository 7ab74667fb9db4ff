"""Gymnasium's Taxi with two futile variables: plain Q-learning beside an agent that ignores them.

python examples/taxi.py [RUNS]
"""

import statistics
import sys

import gymnasium

from ocflogic.rl import FutileVariables, QLearner, SelectiveAgent, Task, train

EPISODES = 1500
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
print(f"mean return of the last 100 of {EPISODES} episodes")
for label, task, kind in [
    ("plain, nothing futile", taxi(futile=[]), QLearner),
    ("plain", noisy, QLearner),
    ("selective", noisy, SelectiveAgent),
]:
    returns = []
    for seed in range(runs):
        agent = kind(task)
        returns += train(agent, task, EPISODES, seed=seed).rewards[-100:]
    print(f"{label:>22}: {statistics.mean(returns):6.1f}")

print("\nwhat matters:", ", ".join(agent.relevant))
for rule in agent.rules():
    if str(rule.consequent) == "action = dropoff":
        print(rule)

fare = "row = 0 and column = 0 and passenger = red and destination = blue"
print("picks up a waiting fare:", agent.ranking().believes(f"(action = pickup | {fare})"))
