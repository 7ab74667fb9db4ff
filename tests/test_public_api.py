"""Everything public is typed and documented, with an example that runs among the doctests."""

import inspect
import re

import pytest

from tools.public_api import exported, functions, members, results

EXPORTED, RESULTS = exported(), results()
CODE = {
    path: value
    for path, value in EXPORTED.items()
    if inspect.isclass(value) or inspect.isfunction(value)
}


def docstrings(cls, name):
    """A method's own docstring, and those of the methods of ours that it overrides."""
    owners = [owner for owner in cls.__mro__ if name in vars(owner)]
    return "".join(getattr(owner, name).__doc__ or "" for owner in owners)


@pytest.mark.parametrize("path", CODE)
def test_each_class_and_method_has_an_example(path):
    value = CODE[path]
    lacking = [] if ">>> " in (value.__doc__ or "") else [path]
    for name, member in members(value).items() if inspect.isclass(value) else ():
        text = docstrings(value, name)
        if not text or (inspect.isfunction(member) and ">>> " not in text):
            lacking.append(name)
    assert not lacking, ", ".join(lacking)


@pytest.mark.parametrize("path", RESULTS)
def test_each_result_is_documented(path):
    assert RESULTS[path].__doc__
    assert not [name for name in members(RESULTS[path]) if not docstrings(RESULTS[path], name)]


@pytest.mark.parametrize("path", [*CODE, *RESULTS])
def test_no_signature_has_any(path):
    value = (CODE | RESULTS)[path]
    signed = functions(value)
    if inspect.isclass(value):
        signed += [value, *filter(inspect.isfunction, [value.__init__])]
    loose = [
        f"{each.__name__}: {name}"
        for each in signed
        for name, annotation in inspect.get_annotations(each).items()
        if re.search(r"\bAny\b", shown(annotation)) and not name.startswith("_")
    ]
    assert not loose, ", ".join(loose)


def shown(annotation):
    # numpy spells the shape of every array with Any.
    return (
        str(annotation)
        .replace("ndarray[tuple[typing.Any, ...]", "")
        .replace("ndarray[typing.Any", "")
    )


def test_the_listing_reaches_methods_and_results():
    assert "revise" in members(EXPORTED["ocflogic.Ranking"])
    assert "Picture" in {cls.__name__ for cls in RESULTS.values()}
