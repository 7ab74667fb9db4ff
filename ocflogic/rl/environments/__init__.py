"""The tasks, as Gymnasium environments. Importing this package registers them."""

import gymnasium

from ocflogic.rl.environments.cliff import CliffWalk, cliff_walk
from ocflogic.rl.environments.corridor import MirrorCorridor
from ocflogic.rl.environments.futile import FutileVariables
from ocflogic.rl.environments.sphere import Sphere
from ocflogic.rl.environments.walk import EPISODE_STEPS

__all__ = ["CliffWalk", "FutileVariables", "MirrorCorridor", "Sphere", "cliff_walk"]


def _register(name: str, maker: str, **options: str) -> None:
    # The time limit is left to Gymnasium's wrapper, so that `max_episode_steps` can raise it.
    gymnasium.register(
        f"ocflogic/{name}-v0",
        f"{__name__}:{maker}",
        max_episode_steps=EPISODE_STEPS,
        kwargs={"max_steps": None, **options},
    )


_register("Sphere", "Sphere")
_register("CompassSphere", "Sphere", moves="compass")
_register("CliffWalk", "cliff_walk")
_register("MirrorCorridor", "MirrorCorridor")
