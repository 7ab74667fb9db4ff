"""The one table of inference systems, from which options, help and the manual's table come."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from ocflogic.inference.systems.c.modes import CInference
from ocflogic.inference.systems.lex import Lexicographic
from ocflogic.inference.systems.p import PEntailment
from ocflogic.inference.systems.system import MODELS, MODES, RankingSystem, System
from ocflogic.inference.systems.w import SystemW
from ocflogic.inference.systems.z import SystemZ
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.parsing import as_list

_TABLE = (PEntailment(), SystemZ(), Lexicographic(), SystemW(), CInference())

ALL = "all"
SYSTEMS: Mapping[str, System] = MappingProxyType({system.name: system for system in _TABLE})
_BY_NAME = {**SYSTEMS, **{alias: system for system in _TABLE for alias in system.aliases}}
SYSTEM_NAMES = tuple(_BY_NAME)
RANKINGS = tuple(system.name for system in _TABLE if isinstance(system, RankingSystem))


def is_all(name: object) -> bool:
    """Whether a name stands for all systems."""
    return isinstance(name, str) and name.lower() == ALL


def find_system(name: object, mode: object = MODES[0], models: object = MODELS[0]) -> System:
    """The system of a name or an alias, in a mode."""
    if not isinstance(name, str) or name.lower() not in _BY_NAME:
        raise OcfError(unknown("unknown inference system", name, SYSTEM_NAMES))
    system = _BY_NAME[name.lower()]
    if mode is MODES[0] and models is MODELS[0]:
        return system
    return system.in_mode(_choice("mode", mode, MODES), _choice("models", models, MODELS))


def find_systems(
    names: str | Iterable[str], mode: str = MODES[0], models: str = MODELS[0]
) -> dict[System, bool]:
    """Each system once, and whether it was asked for by name and not only as one of "all"."""
    listed = as_list(names)
    named = {find_system(name).name for name in listed if not is_all(name)}
    groups = (SYSTEMS if is_all(name) else [find_system(name).name] for name in listed)
    chosen = dict.fromkeys(name for group in groups for name in group)
    return {find_system(name, mode, models): name in named for name in chosen}


def find_ranking(name: object) -> RankingSystem:
    """The system of a name or an alias, which must give a ranking."""
    system = _BY_NAME.get(name.lower()) if isinstance(name, str) else None
    if not isinstance(system, RankingSystem):
        raise OcfError(unknown("there is no ranking of the kind", name, RANKINGS))
    return system


def _choice(what: str, word: object, choices: tuple[str, ...]) -> str:
    spelled = (
        str(word).lower().replace("skeptical", "sceptical").replace("_", "-").replace(" ", "-")
    )
    if spelled not in choices:
        raise OcfError(unknown(f"unknown {what}", word, choices))
    return spelled
