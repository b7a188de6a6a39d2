"""The schema, and the rules by which workers share tasks."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.tables import Base, Job
from glitchscope.errors import UserError
from glitchscope.jobs import intake, leases, lifecycle
from glitchscope.parameters.data import RunParameters
from glitchscope.parameters.learning import LearningParameters
from glitchscope.settings import Settings


@pytest.fixture(params=["sqlite", "postgresql"])
def catalog(request, tmp_path):
    url = request.getfixturevalue("postgresql") if request.param == "postgresql" else None
    catalog = open_catalog(Settings(home=tmp_path / "a ?odd% home", database_url=url))
    yield catalog
    catalog.engine.dispose()


def change(catalog, action, *arguments):
    with catalog.session.begin() as session:
        return action(session, *arguments)


def submit(catalog):
    job = change(catalog, intake.submit_run, RunParameters(paths=["strain"]), "key")
    return job.id, job.tasks[0].id


def test_migrations_give_the_schema_of_the_tables(catalog):
    with catalog.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_newer_catalog_is_refused(catalog):
    with catalog.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer Glitchscope"):
        open_catalog(catalog.settings)


def test_of_many_claims_one_wins(catalog):
    _, task = submit(catalog)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: change(catalog, leases.claim, task, 60), range(8)))
    assert sum(claim is not None for claim in claims) == 1


def test_a_lapsed_attempt_cannot_write_and_the_third_fails_the_job(catalog):
    job, task = submit(catalog)
    for number in (1, 2, 3):
        attempt = change(catalog, leases.claim, task, 0)
        assert attempt.number == number
        time.sleep(0.01)
        change(catalog, leases.requeue_expired)
        with pytest.raises(leases.SupersededError):
            change(catalog, attempt.hold, 60)
    with catalog.session() as session:
        assert "stopped 3 times" in session.get(Job, job).error
    assert submit(catalog) == (job, task)
    assert change(catalog, leases.claim, task, 60).number == 4


def test_a_cancelled_attempt_cannot_write_even_after_a_resume(catalog):
    job, task = submit(catalog)
    attempt = change(catalog, leases.claim, task, 60)
    change(catalog, leases.requeue_expired)
    change(catalog, attempt.hold, 60)
    for action in (lifecycle.cancel, lifecycle.resume):
        change(catalog, action, job)
        with pytest.raises(leases.SupersededError):
            change(catalog, attempt.hold, 60)


def test_omitted_parameters_come_from_the_earlier_run_of_the_same_recipe():
    earlier = LearningParameters.resolve({"recipe": "paper", "epochs": 7}).model_dump()
    same = LearningParameters.resolve({"k": 5}, earlier)
    assert (same.recipe, same.epochs, same.latent_size, same.k) == ("paper", 7, 512, 5)
    assert LearningParameters.resolve({"recipe": "default"}, earlier) == LearningParameters()
