import pytest

from ocflogic import OcfError, Undecided
from ocflogic.support.iterators import GuardedIterator


def test_a_finished_listing_stays_finished():
    listing = GuardedIterator(iter([None, 0]), "things")
    assert (list(listing), list(listing)) == ([None, 0], [])


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), Undecided("out of time")])
def test_an_interrupted_listing_never_looks_finished(stop):
    def items():
        yield 1
        raise stop

    listing = GuardedIterator(items(), "things")
    with pytest.raises(type(stop)):
        list(listing)
    for _ in range(2):
        with pytest.raises(OcfError, match="listing of things was interrupted"):
            next(listing)
