"""Backups: complete, consistent, and restored on either database."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import pytest
from sqlalchemy import select, update

from glitchscope.backup import saving
from glitchscope.backup.restoring import restore
from glitchscope.backup.saving import back_up
from glitchscope.catalog import accounts
from glitchscope.catalog.tables import Base, Job, Source, Task
from glitchscope.errors import UserError
from glitchscope.jobs import leases
from glitchscope.jobs.retraining import submit_retrain
from tests.support import Installation, wait_for


def rows(installation):
    """Every row, and for each of its cells whether SQL takes it for NULL."""
    with installation.catalog() as catalog, catalog.session() as session:
        return {
            table.name: session.execute(
                select(table, *(c.is_(None) for c in table.c)).order_by(*table.primary_key)
            ).all()
            for table in Base.metadata.sorted_tables
            if table.name not in ("worker", "task")  # a backup forgets what was announced
        }


def files(installation):
    areas = ("scans", "models", "clusterings", "uploads")
    paths = (path for area in areas for path in (installation.home / area).rglob("*"))
    return {p.relative_to(installation.home): p.read_bytes() for p in paths if p.is_file()}


@pytest.fixture
def backup(trained_backup, tmp_path):
    return shutil.copytree(trained_backup, tmp_path / "backup")


def test_an_installation_moves_to_postgresql_and_back_unchanged(trained, postgresql, tmp_path):
    (trained.home / "uploads" / "ab").mkdir(parents=True)
    (trained.home / "uploads" / "ab" / "時間.csv").write_text("time\n")
    with trained.catalog() as catalog, catalog.session.begin() as session:
        _, token = accounts.issue(session, accounts.add(session, "a", "analyst"), "script", None)
    shared = Installation(tmp_path / "shared", database_url=postgresql)
    back = Installation(tmp_path / "back")
    trained.call("backup", tmp_path / "first")
    shared.call("restore", tmp_path / "first")
    with shared.catalog() as catalog:
        back_up(catalog, tmp_path / "second")
    restore(tmp_path / "second", back.settings)
    assert rows(trained) == rows(shared) == rows(back)
    assert files(trained) == files(shared) == files(back)
    with shared.catalog() as catalog, catalog.session.begin() as session:
        assert accounts.holder(session, token).name == "a"
        job = submit_retrain(session, {})
        assert (job.id, job.run_id) == (2, 2)


def test_a_backup_made_while_people_label_has_all_of_one_moment(trained_on_both, tmp_path):
    stop, acknowledged = Event(), []

    def label():
        for n in count(1):
            answer = api.post("/labels", json={"ids": [1, 2, 3], "family": f"family {n}"})
            acknowledged.append(answer.raise_for_status())
            if stop.is_set():
                return

    with trained_on_both.serving() as api, ThreadPoolExecutor() as pool:
        labelling = pool.submit(label)
        try:
            before = wait_for(lambda: len(acknowledged), 30)
            with trained_on_both.catalog() as catalog:
                back_up(catalog, tmp_path / "backup")
        finally:
            stop.set()
        labelling.result()
    restored = Installation(tmp_path / "restored")
    restore(tmp_path / "backup", restored.settings)
    ((events,),) = restored.query("SELECT count(*) FROM label_event")
    assert before <= events < len(acknowledged)
    assert restored.query("SELECT count(*) FROM label_change") == [(3 * events,)]
    labels = restored.query("SELECT name FROM glitch JOIN family ON family.id = family_id")
    assert labels == [(f"family {events}",)] * 3


def test_a_run_deleted_during_a_backup_is_left_out_whole(trained, tmp_path, monkeypatch):
    copy_file = saving.copy_file

    def delete_then_copy(source, target):
        if (trained.home / "models").exists():
            with catalog.session.begin() as session:
                session.connection().exec_driver_sql("UPDATE run SET deleted = 1")
            shutil.rmtree(trained.home / "models")
        return copy_file(source, target)

    monkeypatch.setattr(saving, "copy_file", delete_then_copy)
    with trained.catalog() as catalog:
        back_up(catalog, tmp_path / "backup")
    restored = Installation(tmp_path / "restored")
    restore(tmp_path / "backup", restored.settings)
    assert restored.query("SELECT deleted FROM run") == [(1,)]


def test_unfinished_jobs_and_uploads_follow_into_the_new_home(trained, tmp_path):
    upload = f"{trained.home}/uploads/ab/strain.h5"
    with trained.catalog() as catalog:
        with catalog.session.begin() as session:
            job = submit_retrain(session, {})
            leases.claim(session, job.tasks[0].id, 600)
            job.parameters, job.losses = {"paths": [upload, "/data/a"]}, [{"epoch": 1}]
            job.tasks[0].checkpoint = "checkpoints/task-7.1/epoch-1.safetensors"
            session.execute(update(Source).values(path=upload))
        back_up(catalog, tmp_path / "backup")
    restored = Installation(tmp_path / "restored")
    restore(tmp_path / "backup", restored.settings)
    moved = f"{restored.home}/uploads/ab/strain.h5"
    with restored.catalog() as catalog, catalog.session() as session:
        task, job = session.get(Task, job.tasks[0].id), session.get(Job, job.id)
        assert (task.state, task.checkpoint, job.losses) == ("queued", None, [])
        assert job.parameters == {"paths": [moved, "/data/a"]}
        assert set(session.scalars(select(Source.path))) == {moved}


def test_nothing_is_overwritten(trained, backup):
    before = rows(trained)
    with pytest.raises(UserError, match="already holds data"):
        restore(backup, trained.settings)
    with trained.catalog() as catalog, pytest.raises(UserError, match="already exists"):
        back_up(catalog, backup)
    assert rows(trained) == before


def test_a_new_servers_admin_outlasts_a_restore(backup, empty):
    with empty.catalog() as catalog, catalog.session.begin() as session:
        accounts.add(session, "admin", "admin")
    restore(backup, empty.settings)
    assert empty.query("SELECT name FROM account") == [("admin",)]
    assert empty.query("SELECT run_id FROM state") == [(1,)]


def cut_short(backup):
    next(backup.glob("scans/*/*/images.npy")).write_bytes(b"\x93NUMPY")


def remove_weights(backup):
    next(backup.glob("models/*/weights.safetensors")).unlink()


def edit_manifest(**changes):
    def edit(backup):
        manifest = json.loads((backup / "backup.json").read_text())
        (backup / "backup.json").write_text(json.dumps(manifest | changes))

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut_short, "images.npy is damaged"),
        (remove_weights, "lacks models/"),
        (lambda backup: (backup / "backup.json").unlink(), "not a finished backup"),
        (edit_manifest(format=2), "newer Glitchscope"),
        (edit_manifest(files={"../a": {"bytes": 0, "sha256": ""}}), "outside the backup"),
    ],
)
def test_a_damaged_backup_restores_nothing(backup, empty, damage, message):
    damage(backup)
    with pytest.raises(UserError, match=message):
        restore(backup, empty.settings)
    assert (empty.query("SELECT id FROM glitch"), files(empty)) == ([], {})
