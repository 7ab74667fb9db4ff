"""The tasks, as Gymnasium environments. Importing this package registers them."""

import gymnasium

from ocflogic.rl.environments.cliff import CliffWalk, cliff_walk
from ocflogic.rl.environments.corridor import MirrorCorridor
from ocflogic.rl.environments.futile import FutileVariables
from ocflogic.rl.environments.sphere import Sphere

__all__ = ["CliffWalk", "FutileVariables", "MirrorCorridor", "Sphere", "cliff_walk"]

gymnasium.register("ocflogic/Sphere-v0", f"{__name__}:Sphere")
gymnasium.register("ocflogic/CompassSphere-v0", f"{__name__}:Sphere", kwargs={"moves": "compass"})
gymnasium.register("ocflogic/CliffWalk-v0", f"{__name__}:cliff_walk")
gymnasium.register("ocflogic/MirrorCorridor-v0", f"{__name__}:MirrorCorridor")
