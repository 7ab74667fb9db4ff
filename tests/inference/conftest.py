import pytest

from ocflogic.inference.search.allowance import Exhausted
from ocflogic.inference.systems.c import representations


def leave_only(method, monkeypatch):
    """Leave c-inference only one of its two methods."""

    def give_up(*_):
        raise Exhausted

    other = representations.CircuitSearch if method == "benders" else representations._WorldSearch
    monkeypatch.setattr(other, "run", give_up)


@pytest.fixture(params=["benders", "circuit", "short turns"])
def c_method(request, monkeypatch):
    if request.param == "short turns":
        monkeypatch.setattr(representations, "_FIRST_TURN", 10)
    else:
        leave_only(request.param, monkeypatch)
