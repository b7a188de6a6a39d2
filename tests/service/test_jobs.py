"""Jobs on real workers: cancelled, resumed, and shared out."""

import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest

from glitchscope.catalog.tables import Dataset, Job, Shard
from glitchscope.errors import UnavailableError, UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.lifecycle import submit
from glitchscope.jobs.questions import ask
from tests.support import QUICK, START, Installation, finished, wait_for, write_strain


def query(installation, sql):
    """Read a catalog that may not have been made yet."""
    path = installation.home / "catalog.sqlite"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()
    return []


def test_training_lets_questions_by_and_once_cancelled_resumes_from_its_checkpoint(trained_on_both):
    installation = trained_on_both
    with installation.serving() as api, installation.catalog() as catalog:
        answer = api.post("/jobs", json={"kind": "retrain", "epochs": 12})
        assert (answer.status_code, answer.json()["parameters"]["batch_size"]) == (202, 32)
        job = f"/jobs/{answer.json()['id']}"
        wait_for(lambda: api.get(job).json()["losses"])
        with catalog.session.begin() as session:  # so that it is not frozen holding a lock
            session.connection().exec_driver_sql("UPDATE job SET kind = kind")
            (training,) = installation.tasks()
            training.suspend()

        with pytest.raises(UserError, match="no file or folder"):  # which is the worker's answer
            ask(Broker(catalog), "plan", {"paths": [str(installation.home / "absent")]})
        assert installation.query("SELECT id FROM job WHERE kind = 'question'") == []
        (worker,) = wait_for(
            lambda: [w for w in api.get("/workers").json()["items"] if w["running"]]
        )
        assert worker["running"] == [{"job": answer.json()["id"], "title": "Train the VAE"}]

        stopped = api.post(f"{job}/cancel").json()
        wait_for(lambda: not training.is_running(), 10)
        assert api.get(job).json()["state"] == "cancelled"
        assert api.get(job).json()["losses"] == stopped["losses"]
        assert 0 < len(stopped["losses"]) < 12
        assert api.get("/health").json()["current_run"] == 1

        assert api.post(f"{job}/resume").status_code == 202
        done = finished(api, stopped["id"])
        assert [loss["epoch"] for loss in done["losses"]] == list(range(1, 13))
        assert api.get("/health").json()["current_run"] == done["run"] == 2


def test_a_job_that_cannot_fit_on_the_disk_does_not_start(empty):
    with empty.catalog() as catalog, catalog.session.begin() as session:
        band = {"f_min": 10, "f_max": 1000, "f_common": 1000}
        dataset = {"fingerprint": "", "kind": "strain", "simulated": True, "skipped": []}
        session.add(Dataset(parameters={}, **dataset, **band))
        session.flush()
        session.add(Shard(dataset_id=1, plan={"search": True}, start=0, end=1e13, f_max=1000))
        job = submit(session, Job(kind="run", parameters={}), ["survey"])
        job.tasks[0].shards = [1]
    with empty.serving() as api:
        assert "MB free, and this needs about" in finished(api, job.id)["error"]
    assert not (empty.home / "scans").exists()


def test_an_abandoned_run_leaves_the_catalog_as_it_was(trained, strain):
    before = trained.export()
    with trained.start("run", strain, "--snr-threshold", 15, "--epochs", 9999) as process:
        wait_for(lambda: query(trained, "SELECT id FROM dataset WHERE id = 2 AND size > 0"))
        process.send_signal(signal.SIGINT)
    assert query(trained, "SELECT size FROM dataset WHERE id = 2")[0][0] < len(before)
    pd.testing.assert_frame_equal(trained.export(), before)


def test_a_killed_run_resumes_with_no_glitch_lost_or_doubled(tmp_path):
    times = np.arange(1, 41) * 290.0
    write_strain(tmp_path / "long.h5", 12000, times)
    installation = Installation(tmp_path / "a ?odd% home", threads=1, lease_seconds=3)
    shards = "SELECT id, path FROM shard WHERE path IS NOT NULL"
    kept = []
    for stop in (signal.SIGKILL, signal.SIGINT):
        with installation.start("run", "long.h5", stderr=subprocess.DEVNULL) as process:
            wait_for(lambda kept=kept: len(query(installation, shards)) > len(kept))
            process.send_signal(stop)
        assert process.returncode != 0
        wait_for(lambda: not installation.processes(), 10)
        kept = query(installation, shards)
    assert len(kept) < 7

    installation.call("run", "long.h5")
    np.testing.assert_allclose(installation.export().time - START, times, atol=0.01)
    assert set(kept) < set(query(installation, shards))
    assert query(installation, "SELECT state FROM job") == [("succeeded",)]
    on_disk = {
        str(path.relative_to(installation.home)) for path in installation.home.glob("scans/*/*")
    }
    assert on_disk == {path for _, path in query(installation, shards)}


def test_a_shared_deployment_says_what_it_lacks_and_gives_the_same_run(
    tmp_path, postgresql, redis, strain, trained
):
    shared = Installation(tmp_path / "shared", database_url=postgresql, broker_url=redis)
    with shared.serving() as api, shared.running("run", strain, *QUICK) as run:
        (waiting,) = wait_for(lambda: api.get("/workers").json()["queue"])
        assert "No worker can take this job, because none is running" in waiting["stuck"]
        services = {"database": "postgresql", "broker": "redis", "broker_up": True, "workers": 0}
        assert api.get("/health").json()["services"] == services
        with shared.catalog() as catalog, pytest.raises(UnavailableError, match="No worker"):
            ask(Broker(catalog), "plan", {}, seconds=0.1)

        with shared.running("worker", "--queue", "gpu", stderr=subprocess.PIPE) as trainer:
            (worker,) = wait_for(lambda: api.get("/workers").json()["items"])
            assert (worker["queues"], worker["device"][:3] in ("cpu", "cud")) == (["gpu"], True)
            assert "none takes the cpu queue" in api.get("/workers").json()["queue"][0]["stuck"]
            with shared.running("worker", "--queue", "cpu"):
                assert run.wait(300) == 0
            trainer.terminate()
            started = [line for line in trainer.stderr if line.endswith("started\n")]
        assert len(started) == 1
        assert "(train)" in started[0]
        assert api.get("/workers").json() == {"items": [], "queue": []}
        pd.testing.assert_frame_equal(shared.export(), trained.export())
        cluster = api.get("/runs/current/clusters").json()["items"][0]
        assert api.patch(f"/clusters/{cluster['id']}", json={"name": "散乱光"}).is_success
        assert api.post("/label-events/1/undo").json()["glitches"] == cluster["size"]


def test_the_demo_is_up_before_its_run_and_keeps_to_its_own_home(empty):
    with empty.serving("demo", "--glitches", 60) as api:
        assert api.get("/jobs/1").json()["state"] in ("queued", "running")
        first = {"gps": START + 30}
        wait_for(lambda: api.get("/glitches", params=first).json()["coverage"] == "pending")
        assert finished(api, 1)["state"] == "succeeded"
        assert api.get("/glitches", params=first).json()["coverage"] == "analysed"
        run = api.get("/runs/current").json()
        assert (run["simulated"], run["has_map"]) == (True, True)
    assert [path.name for path in empty.home.iterdir()] == ["demo"]
