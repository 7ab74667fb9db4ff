"""How an operator says that it is not defined for an input."""

from ocflogic.support.errors import OcfError


class Refused(OcfError):
    """An operator is not defined for this input, as revision is not for a contradiction.

    `check_postulates` counts such inputs and goes on. Any other error stops it.

    Examples:
        >>> from ocflogic import Ranking, Refused
        >>> try:
        ...     Ranking.uniform(["a"]).contract("a or not a")
        ... except Refused as refusal:
        ...     print(refusal)
        the formula holds in every possible world, so it cannot be doubted
    """
