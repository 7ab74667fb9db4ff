import math
from pathlib import Path

import pytest

from ocflogic.cli.main import main
from ocflogic.solvers import portfolio, toulbar2
from ocflogic.solvers.bdd import diagrams
from ocflogic.solvers.elimination import eliminator, junction_tree, mini_buckets
from ocflogic.support import limits


def _use_bdd_library(name, monkeypatch):
    module = pytest.importorskip(f"dd.{name}")
    monkeypatch.setattr(diagrams, "bdd_module", lambda: module)


@pytest.fixture(params=["cudd", "autoref"])
def bdd_library(request, monkeypatch):
    _use_bdd_library(request.param, monkeypatch)


def _engine_name(request, monkeypatch):
    name, _, library = request.param.partition("-")
    if library:
        _use_bdd_library(library, monkeypatch)
    return name


SYMBOLIC = ["sat", "bdd-cudd", "bdd-autoref"]
engine = pytest.fixture(_engine_name, params=["table", *SYMBOLIC], name="engine")
symbolic_engine = pytest.fixture(_engine_name, params=SYMBOLIC, name="symbolic_engine")


@pytest.fixture
def run_script(tmp_path, capsys):
    """Run `ocflogic run` on some text, and return the status, the output and the errors."""

    def run(text, *options):
        path = tmp_path / "script.ocf"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["run", str(path), *options])
        return status, *capsys.readouterr()

    return run


def pytest_addoption(parser):
    parser.addoption(
        "--collections",
        metavar="FOLDER",
        help="a folder with public belief bases in clkr/ and public models in models/",
    )


@pytest.fixture
def collections(request):
    """The folder of outside collections. Without the option, the test is skipped."""
    folder = request.config.getoption("--collections")
    if folder is None:
        pytest.skip("needs --collections=FOLDER")
    return Path(folder).resolve(strict=True)


@pytest.fixture(
    params=["table", "bdd", "sat", "maxsat", "tree", "large clusters", "search", "toulbar2"]
)
def every_method(request, monkeypatch):
    """An engine's name. The last five are `sat` with one method, which small inputs never pick."""
    method = request.param
    if method in ("table", "bdd", "sat"):
        return method
    if method == "maxsat":
        monkeypatch.setattr(limits, "ELIMINATION_CELLS", 0)
        monkeypatch.setattr(eliminator, "_MOST_SEARCHED", -1)
        monkeypatch.setattr(toulbar2, "is_installed", lambda: False)
        return "sat"

    if method == "toulbar2" and not toulbar2.is_installed():
        pytest.skip("needs pytoulbar2")

    def race(self, maxsat, rivals):
        if method == "toulbar2":
            fits = portfolio.TOULBAR2 in rivals and self.eliminator._network.total < 2**40
            return rivals[portfolio.TOULBAR2](1e9) if fits else maxsat(None)
        if method != "search":
            return rivals[portfolio.TREE](1e9)
        fits = mini_buckets.is_suitable(self.eliminator._network)
        return rivals[portfolio.SEARCH](1e9) if fits else maxsat(None)

    monkeypatch.setattr(portfolio._Racer, "race", race)
    monkeypatch.setattr(portfolio, "_has_small_weights", lambda problem: bool(problem.terms))
    if method == "large clusters":
        monkeypatch.setattr(junction_tree, "_MERGED_CELLS", 0)
        monkeypatch.setattr(junction_tree, "_KEPT_CELLS", 0)
    if method == "search":

        def bounds(self, work):
            network = self._network
            order = eliminator.elimination_order(network.sizes, network.scopes, math.inf)
            return mini_buckets.MiniBuckets(network, order, 4)

        monkeypatch.setattr(eliminator.Eliminator, "_bounds", bounds)
        monkeypatch.setattr(mini_buckets, "_FIRST_BATCH", 1)
        monkeypatch.setattr(mini_buckets, "_BATCH", 3)
    return "sat"
