from pathlib import Path

import pytest

from ocflogic.cli.main import main
from ocflogic.solvers import diagrams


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
