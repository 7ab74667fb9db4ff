"""What is public. The site's API reference lists it, and the tests check its docstrings."""

import importlib
import inspect
import re
import sys
from functools import cached_property

PACKAGES = {
    "ocflogic": "Rankings, formulas and bases",
    "ocflogic.inference": "Inference",
    "ocflogic.postulates": "Postulates",
    "ocflogic.features": "Features and recognition",
    "ocflogic.rl": "Agents and tasks",
    "ocflogic.rl.environments": "Environments",
    "ocflogic.rl.experiments": "Experiments",
}


def exported():
    """Each object in some package's `__all__`, by the first path that leads to it."""
    found = {}
    for package in PACKAGES:
        module = importlib.import_module(package)
        for name in getattr(module, "__all__", ()):
            if not any(getattr(module, name) is other for other in found.values()):
                found[f"{package}.{name}"] = getattr(module, name)
    return found


def members(cls):
    """The public methods and properties that a class has from ocflogic's own classes."""
    found = {}
    for owner in reversed(cls.__mro__):
        if owner.__module__.startswith("ocflogic"):
            for name, member in vars(owner).items():
                member = getattr(member, "__func__", member)
                is_code = inspect.isfunction(member) or isinstance(
                    member, property | cached_property
                )
                if is_code and not name.startswith("_"):
                    found[name] = member
    return found


def functions(value):
    """A function itself, or the functions behind a class's methods and properties."""
    parts = members(value).values() if inspect.isclass(value) else [value]
    getters = (getattr(part, "fget", getattr(part, "func", part)) for part in parts)
    return [inspect.unwrap(getter) for getter in getters if inspect.isfunction(getter)]


def results():
    """The classes that public calls return and that users need not import, by their paths."""
    public = list(exported().values())
    found, waiting = {}, public.copy()
    while waiting:
        for function in functions(waiting.pop()):
            for cls in _named_in_result(function):
                path = f"{cls.__module__}.{cls.__name__}"
                if path not in found and not any(cls is other for other in public):
                    found[path] = cls
                    waiting.append(cls)
    return dict(sorted(found.items()))


def _named_in_result(function):
    annotation = function.__annotations__.get("return")
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    # A class that is imported for the type checker only is found by its import statement.
    source = (
        inspect.getsource(sys.modules[function.__module__])
        if "ocflogic" in function.__module__
        else ""
    )
    for word in re.findall(r"[\w.]+", text):
        module, _, name = word.rpartition(".")
        if not module:
            imported = re.search(rf"from (ocflogic[\w.]*) import (?:\([^)]*|.*)\b{name}\b", source)
            module = imported[1] if imported else function.__module__
        if module.startswith("ocflogic") and not name.startswith("_"):
            cls = getattr(importlib.import_module(module), name, None)
            if inspect.isclass(cls) and cls.__module__.startswith("ocflogic"):
                yield cls
