import os
from pathlib import Path

import pytest
from hypothesis import settings

from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from tests.support import QUICK, Installation, missing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real strain, triggers and labelled glitches, kept outside the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GLITCHSCOPE_TEST_DATA", default)).resolve()
    return folder if folder.is_dir() else missing("the test data (set GLITCHSCOPE_TEST_DATA)")


@pytest.fixture(scope="session")
def strain(tmp_path_factory):
    """Simulated strain with 80 glitches each of three families that look nothing alike."""
    folder = tmp_path_factory.mktemp("strain")
    families = [f for f in PAPER_FAMILIES if f.name in ("Blip", "Lower Line", "Complex")]
    simulate(folder, families, [80, 80, 80], seed=7, spacing=9)
    return folder


@pytest.fixture(scope="session")
def _trained(tmp_path_factory, strain):
    installation = Installation(tmp_path_factory.mktemp("trained") / "home")
    installation.call("run", strain, *QUICK)
    return installation


@pytest.fixture
def trained(_trained, tmp_path):
    """An installation, the test's own, in which `strain` has been through a short run."""
    return _trained.copy(tmp_path / "home")


@pytest.fixture
def empty(tmp_path):
    return Installation(tmp_path / "home")
