"""The schema, and the rules by which workers share tasks."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text, update
from sqlalchemy.exc import DBAPIError

from glitchscope.catalog.migrate import SHARED_MARK, open_catalog
from glitchscope.catalog.service_tables import Worker
from glitchscope.catalog.tables import Base, Job, Task
from glitchscope.errors import UnavailableError, UserError
from glitchscope.jobs import intake, leases, lifecycle, questions, workers
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.leftovers import remove_leftovers
from glitchscope.parameters.data import RunParameters
from glitchscope.parameters.learning import LearningParameters
from glitchscope.settings import Settings
from tests.support import Installation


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
    with catalog.engine.connect() as connection:
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_hosts_that_start_together_migrate_once(tmp_path, postgresql):
    # Each finds its own lock file, as on a file system whose locks do not reach other hosts.
    homes = [tmp_path / name for name in "abc"]
    for home in homes:
        home.mkdir()
        (home / SHARED_MARK).touch()
    hosts = [Installation(home, database_url=postgresql) for home in homes]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda host: host.call("account", "list"), hosts))
    assert hosts[0].query("SELECT count(*) FROM state") == [(1,)]


def test_a_home_and_a_database_that_do_not_belong_together_are_refused(tmp_path, postgresql):
    (tmp_path / "laptop" / "scans" / "task-2.1").mkdir(parents=True)
    with pytest.raises(UserError, match="scans of another catalog"):
        open_catalog(Settings(home=tmp_path / "laptop", database_url=postgresql))
    open_catalog(Settings(home=tmp_path / "shared", database_url=postgresql)).close()
    with pytest.raises(UserError, match="not the home folder of this database"):
        open_catalog(Settings(home=tmp_path / "unmounted", database_url=postgresql))
    with pytest.raises(UserError, match="Set GLITCHSCOPE_DATABASE_URL"):
        open_catalog(Settings(home=tmp_path / "shared"))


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
        change(catalog, leases.requeue_expired, 60)
        with pytest.raises(leases.SupersededError):
            change(catalog, attempt.hold, 60)
    with catalog.session() as session:
        assert "stopped 3 times" in session.get(Job, job).error
    assert submit(catalog) == (job, task)
    assert change(catalog, leases.claim, task, 60).number == 4


def test_a_cancelled_attempt_cannot_write_even_after_a_resume(catalog):
    job, task = submit(catalog)
    attempt = change(catalog, leases.claim, task, 60)
    change(catalog, leases.requeue_expired, 60)
    change(catalog, attempt.hold, 60)
    for action in (lifecycle.cancel, lifecycle.resume):
        change(catalog, action, job)
        with pytest.raises(leases.SupersededError):
            change(catalog, attempt.hold, 60)


def test_postgresql_takes_a_lock_back_from_a_frozen_attempt(tmp_path, postgresql, monkeypatch):
    monkeypatch.setattr(leases, "FROZEN_LEASES", 1)
    with Installation(tmp_path, database_url=postgresql).catalog() as catalog:
        job, task = submit(catalog)
        attempt = change(catalog, leases.claim, task, 1)
        with catalog.session() as frozen:
            attempt.hold(frozen, 1)
            assert change(catalog, lifecycle.cancel, job).state == "cancelled"
            with pytest.raises(DBAPIError):
                frozen.commit()


def test_a_late_attempt_at_a_question_cannot_answer_the_next(catalog):
    attempts = []

    class Claiming(Broker):
        def publish(self):
            with catalog.session() as session:
                task = session.scalars(select(Task.id)).one()
            attempts.append(change(catalog, leases.claim, task, 60))
            for late in attempts[:-1]:
                with pytest.raises(leases.SupersededError):
                    change(catalog, late.hold, 60)

    for _ in range(2):
        with pytest.raises(UnavailableError):
            questions.ask(Claiming(catalog), "draw", {}, seconds=0)
    with pytest.raises(leases.SupersededError):
        change(catalog, attempts[-1].hold, 60)


def test_only_old_questions_are_swept(catalog):
    with catalog.session.begin() as session:
        for kind, created in (("question", 0), ("question", time.time()), ("run", 0)):
            lifecycle.submit(session, Job(kind=kind, parameters={}, created=created), ["plan"])
    change(catalog, questions.forget_orphans)
    with catalog.session() as session:
        assert set(session.scalars(select(Task.job_id))) == {2, 3}


def test_only_the_unpublished_files_of_dead_attempts_are_removed(catalog):
    _, task = submit(catalog)
    checkpoint = f"checkpoints/task-{task}.1/epoch-1"
    with catalog.session.begin() as session:
        session.execute(
            update(Task)
            .filter_by(id=task)
            .values(state="running", attempt=2, checkpoint=checkpoint)
        )
    kept = {checkpoint, f"models/task-{task}.2/weights", "scans/task-999.1/a", "scans/task-x/a"}
    for name in (*kept, f"checkpoints/task-{task}.1/epoch-2", f"scans/task-{task}.1/shard-1/a"):
        (catalog.home / name).parent.mkdir(parents=True, exist_ok=True)
        (catalog.home / name).touch()
    remove_leftovers(catalog)
    left = (path for path in catalog.home.glob("*/*/**/*") if path.is_file())
    assert {str(path.relative_to(catalog.home)) for path in left} == kept


def test_work_is_routed_and_shared_by_the_workers_that_are_alive(catalog):
    def join(session, name, queues, only_job=None):
        row = Worker(name=name, queues=queues, only_job=only_job, tasks=[], version="")
        workers.beat(session, row)

    def training_queue():
        return workers.queue_for("train", False, change(catalog, workers.live_workers))

    def sizes(count):
        shares = change(catalog, workers.share_out, range(count), 24)
        assert [shard for share in shares for shard in share] == list(range(count))
        return list(map(len, shares))

    assert (sizes(0), sizes(5), sizes(25)) == ([], [5], [12, 13])
    change(catalog, join, "a command's own", ["cpu", "gpu"], 1)
    change(catalog, join, "a", ["cpu"])
    assert training_queue() == "cpu"
    change(catalog, join, "b", ["cpu", "gpu"])
    assert training_queue() == "gpu"
    assert (sizes(1), sizes(5), sizes(60)) == ([1], [2, 3], [15] * 4)
    with catalog.session.begin() as session:
        session.get(Worker, "b").seen -= workers.SILENT_SECONDS
    assert training_queue() == "cpu"


def test_omitted_parameters_come_from_the_earlier_run_of_the_same_recipe():
    earlier = LearningParameters.resolve({"recipe": "paper", "epochs": 7}).model_dump()
    same = LearningParameters.resolve({"k": 5}, earlier)
    assert (same.recipe, same.epochs, same.latent_size, same.k) == ("paper", 7, 512, 5)
    assert LearningParameters.resolve({"recipe": "default"}, earlier) == LearningParameters()
