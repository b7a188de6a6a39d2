"""Jobs on real workers: cancelled, killed and resumed."""

import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support import QUICK, START, Installation, finished, wait_for, write_strain


def processes_of(installation):
    """The ids of the processes that work in this installation's home."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"GLITCHSCOPE_HOME={installation.home}\0".encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def query(installation, sql):
    path = installation.home / "catalog.sqlite"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()
    return []


def test_cancelled_training_stops_and_resumes_from_its_checkpoint(trained):
    with trained.serving() as api:
        answer = api.post("/jobs", json={"kind": "retrain", "epochs": 30})
        assert (answer.status_code, answer.json()["parameters"]["batch_size"]) == (202, 32)
        job = f"/jobs/{answer.json()['id']}"
        wait_for(lambda: api.get(job).json()["losses"])
        stopped = api.post(f"{job}/cancel").json()
        wait_for(lambda: len(processes_of(trained)) == 3, 10)  # server, worker and template
        assert api.get(job).json()["state"] == "cancelled"
        assert api.get(job).json()["losses"] == stopped["losses"]
        assert len(stopped["losses"]) < 30
        assert api.get("/health").json()["current_run"] == 1

        assert api.post(f"{job}/resume").status_code == 202
        done = finished(api, stopped["id"])
        assert [loss["epoch"] for loss in done["losses"]] == list(range(1, 31))
        assert api.get("/health").json()["current_run"] == done["run"] == 2
    wait_for(lambda: not processes_of(trained), 10)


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
        wait_for(lambda: not processes_of(installation), 10)
        kept = query(installation, shards)
    assert len(kept) < 7

    installation.call("run", "long.h5")
    np.testing.assert_allclose(installation.export().time - START, times, atol=0.01)
    assert set(kept) < set(query(installation, shards))
    assert query(installation, "SELECT state FROM job") == [("succeeded",)]


def test_postgresql_and_redis_give_the_same_run(tmp_path, postgresql, redis, strain, trained):
    shared = Installation(tmp_path / "shared", database_url=postgresql, broker_url=redis)
    with shared.serving() as api, shared.running("worker", "--queue", "cpu"):
        shared.call("run", strain, *QUICK)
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
