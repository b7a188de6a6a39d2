import os
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from glitchscope.backup.restoring import restore
from glitchscope.backup.saving import back_up
from tests.servers import Redis, running_postgresql
from tests.support import QUICK, Installation, missing

DATABASES = ["sqlite", "postgresql"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fault-matrix", action="store_true", help="Every fault in every stage.")


@pytest.fixture(scope="session")
def data():
    """The folder of real strain, triggers and labelled glitches, kept outside the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GLITCHSCOPE_TEST_DATA", default)).resolve()
    return folder if folder.is_dir() else missing("the test data (set GLITCHSCOPE_TEST_DATA)")


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, fill)` gives a folder that `fill` wrote once for all of xdist's processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def once(name, fill):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return once


@pytest.fixture(scope="session")
def strain(once):
    """Simulated strain with 80 glitches each of three families that look nothing alike."""
    from glitchscope_worker.simulation.families import PAPER_FAMILIES
    from glitchscope_worker.simulation.strain import simulate

    families = [f for f in PAPER_FAMILIES if f.name in ("Blip", "Lower Line", "Complex")]
    return once("strain", lambda folder: simulate(folder, families, [80] * 3, seed=7, spacing=9))


@pytest.fixture(scope="session")
def _trained(once, strain):
    def train(folder):
        installation = Installation(folder / "home")
        installation.call("run", strain, *QUICK)
        with installation.catalog() as catalog:
            back_up(catalog, folder / "backup")

    return Installation(once("trained", train) / "home")


@pytest.fixture(scope="session")
def trained_backup(_trained):
    """A backup of what `trained` holds, to be left as it is."""
    return _trained.home.parent / "backup"


@pytest.fixture
def trained(_trained, tmp_path):
    """An installation, the test's own, in which `strain` has been through a short run."""
    return _trained.copy(tmp_path / "home")


@pytest.fixture
def empty(tmp_path):
    return Installation(tmp_path / "home")


@pytest.fixture(scope="session")
def _postgresql_server():
    with running_postgresql() as server:
        yield server


@pytest.fixture
def postgresql(_postgresql_server):
    """The URL of a new, empty database."""
    return _postgresql_server.new_database()


@pytest.fixture
def redis():
    with closing(Redis()) as server:
        yield server.url


@pytest.fixture(params=DATABASES)
def trained_on_both(request, _trained, tmp_path):
    """Like `trained`, on SQLite and then on PostgreSQL with Redis and a worker."""
    with _trained_on(request, _trained, tmp_path / "home") as installation:
        yield installation


@pytest.fixture(scope="module", params=DATABASES)
def module_trained_on_both(request, _trained, tmp_path_factory):
    """Like `trained_on_both`, for all the tests of a module to share."""
    with _trained_on(request, _trained, tmp_path_factory.mktemp("both") / "home") as installation:
        yield installation


@contextmanager
def _trained_on(request, trained, home):
    if request.param == "sqlite":
        yield trained.copy(home)
        return
    url = request.getfixturevalue("_postgresql_server").new_database()
    with closing(Redis()) as redis:
        installation = Installation(home, database_url=url, broker_url=redis.url)
        restore(trained.home.parent / "backup", installation.settings)
        with installation.running("worker"):
            yield installation
