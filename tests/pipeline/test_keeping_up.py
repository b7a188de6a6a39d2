"""New data, a new family, and retraining that keeps the names."""

import shutil
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from glitchscope.catalog.state import find_run, make_current
from glitchscope.errors import ConflictError
from glitchscope.jobs.lifecycle import cancel, resume
from glitchscope.jobs.retraining import submit_retrain
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import CHANNEL, simulate
from tests.pipeline.lab import Lab
from tests.support import START, Installation, finished, wait_for, write_strain

KNOWN, NEW = ("Blip", "Lower Line", "Complex"), "Middle Line"
DAY = 86400


def simulate_later(folder, counts, seed, days):
    families = [family for family in PAPER_FAMILIES if family.name in counts]
    sizes, first_gps = [counts[family.name] for family in families], START + round(days * DAY)
    simulate(folder, families, sizes, seed, spacing=9, first_gps=first_gps)
    return pd.read_csv(folder / "truth.csv")


def with_truth(catalog, truth):
    """Return the loudest glitch at each injection, with its true `family`."""
    truth = truth[["time", "family"]].assign(injected=truth.time)
    found = pd.merge_asof(catalog, truth, on="time", direction="nearest", tolerance=2)
    return found.loc[found.groupby("injected").snr.idxmax()]


def positions(api, run="current"):
    ids, xyz = (api.get(f"/runs/{run}/columns/{name}").content for name in ("id", "position"))
    return pd.DataFrame(np.frombuffer(xyz, "<f4").reshape(-1, 3), np.frombuffer(ids, "<u4"))


def retrain(api, **parameters):
    job = api.post("/jobs", json={"kind": "retrain", **parameters}).raise_for_status().json()
    job = finished(api, job["id"])
    assert job["state"] == "succeeded", job["error"]
    return job["run"]


@pytest.fixture(scope="module")
def updated(strain, tmp_path_factory):
    """Three named families, and then a night with those and a fourth."""
    folder = tmp_path_factory.mktemp("updated")
    installation = Installation(folder / "home")
    installation.call("run", strain)
    old = with_truth(installation.export(), pd.read_csv(strain / "truth.csv"))
    night = simulate_later(folder / "night", {**dict.fromkeys(KNOWN, 20), NEW: 30}, 8, days=1)
    with installation.serving() as api:
        for cluster, members in old.groupby("cluster"):
            api.patch(f"/clusters/{cluster:.0f}", json={"name": members.family.mode()[0]})
        before = installation.export(), positions(api)
        installation.copy(folder / "before")
        installation.call("update", folder / "night")
        yield installation, api, night, before


def test_new_glitches_are_placed_and_the_old_stay_put(updated):
    installation, api, night, (old, old_positions) = updated
    catalog, now = installation.export(), positions(api)
    pd.testing.assert_frame_equal(catalog[: len(old)], old, check_dtype=False)
    pd.testing.assert_frame_equal(now[: len(old)], old_positions)

    new = with_truth(catalog, night)
    known, strangers = new[new.family != NEW], new[new.family == NEW]
    assert len(new) >= 0.95 * len(night)
    assert new.label.isna().all()
    assert (known.suggested_label == known.family).mean() > 0.93
    assert strangers.novelty.min() > known.novelty.quantile(0.9)
    assert strangers.suggested_label.isna().mean() > 0.9
    for _, glitch in known.dropna(subset="cluster").iterrows():
        nearest = np.linalg.norm(old_positions - now.loc[glitch.id], axis=1).argmin()
        assert old.set_index("id").cluster[old_positions.index[nearest]] == glitch.cluster


def test_the_new_family_comes_up_as_a_candidate_and_as_a_change_of_rate(updated):
    installation, api, night, _ = updated
    strangers = with_truth(installation.export(), night).query("family == @NEW")
    (candidate,) = api.get("/runs/current/news").json()["candidates"]
    assert len(set(candidate["members"]) ^ set(strangers.id)) <= 3
    assert candidate["first_seen"] == pytest.approx(strangers.time.min(), abs=60)

    periods = {"first_start": START, "first_end": START + DAY, "second_start": START + DAY}
    changes = api.get("/runs/current/rate-changes", params={**periods, "second_end": "2020-04-09"})
    first, *rest = changes.json()["items"]
    assert (first["family"], first["cluster"], first["significant"]) == (None, None, True)
    assert not any(change["significant"] for change in rest)
    seconds = changes.json()["analysed_seconds"][1]
    assert first["rate_per_hour"][1] == pytest.approx(3600 * first["glitches"][1] / seconds)


def test_a_result_does_not_depend_on_the_batch(updated, tmp_path):
    installation = updated[0]
    trained = Installation(installation.home.parent / "before")
    simulate_later(tmp_path / "other", {"Loud": 7}, 9, days=0.5)
    trained.call("update", tmp_path / "other", installation.home.parent / "night")
    columns = ["time", "snr", "cluster", "confidence", "novelty"]
    alone, together = (
        catalog[catalog.time > START + DAY][columns].reset_index(drop=True)
        for catalog in (installation.export(), trained.export())
    )
    pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_retraining_keeps_labels_and_bearings_and_can_be_gone_back_on(updated, tmp_path):
    installation = updated[0].copy(tmp_path / "home")
    labels = installation.export().label
    with installation.serving() as api:
        estimate = api.post("/runs/current/estimate", json={"warm_start": True}).json()
        assert (estimate["glitches"], estimate["measured"]) == (len(labels), True)
        assert retrain(api, warm_start=True, epochs=8) == 2
        pd.testing.assert_series_equal(installation.export().label, labels)
        first, second = (api.get(f"/runs/{run}/diagnostics").json()["losses"] for run in (1, 2))
        assert second[0]["train"] < first[0]["train"]

        changes = api.get("/runs/2/comparison", params={"earlier": 1}).json()["items"]
        outcomes = {(change["outcome"], change["later"][0]["name"]) for change in changes}
        assert outcomes == {("new", None), *(("kept", name) for name in KNOWN)}
        named = installation.export().set_index("id").label.dropna()
        old, new = (positions(api, run).loc[named.index].groupby(named).mean() for run in (1, 2))
        moved = np.linalg.norm(old.to_numpy()[:, None] - new.to_numpy(), axis=2)
        assert moved.argmin(1).tolist() == [0, 1, 2]

        # Learning only from the first day places the night again, and sharing keeps files alive.
        assert retrain(api, learn_end="2020-04-08", epochs=2) == 3
        assert api.get("/runs/3/news").json()["placed"] == api.get("/runs/1/news").json()["placed"]
        assert retrain(api, redo="clusters", clustering="kmeans", k=3) == 4
        assert api.delete("/runs/4").status_code == 409
        assert api.delete("/runs/3").json()["freed_bytes"] < 10**6
        assert installation.export().novelty.notna().all()
        refused = installation.call("retrain", "--learn-all", "--redo", "map", check=False)
        assert "cannot change learn_end" in refused.stderr
        assert api.put("/runs/current", json={"id": 1}).json()["current"]
        assert api.delete("/runs/4").json()["freed_bytes"] > 10**6
        assert api.get("/runs/4").status_code == 404
        assert [run["id"] for run in api.get("/runs").json()["items"]] == [2, 1]
    pd.testing.assert_frame_equal(installation.export(), updated[0].export())


def test_deleting_a_run_frees_its_scans_and_keeps_its_labels(updated, tmp_path):
    installation = updated[0].copy(tmp_path / "home")
    before = installation.export()
    with installation.catalog() as catalog, catalog.session.begin() as session:
        abandoned = cancel(session, submit_retrain(session, {}).id).id
    write_strain(tmp_path / "other.h5", 64, [30], start=START + 9 * DAY)
    installation.call("run", tmp_path / "other.h5")
    with installation.serving() as api:
        later = {"gps": START + 9 * DAY + 30}
        assert api.get("/glitches", params=later).json()["coverage"] == "analysed"
        assert api.get("/glitches", params={**later, "run": 1}).json()["coverage"] == "no_data"
    assert "Deleted run 1" in installation.call("runs", "--delete", 1).stdout
    assert sum(file.stat().st_size for file in installation.home.rglob("*.npy")) < 10**6
    after = installation.export()[: len(before)]
    pd.testing.assert_series_equal(after.label, before.label)
    assert set(after.no_scan) == {"its run was deleted"}
    with (
        installation.catalog() as catalog,
        catalog.session() as session,
        pytest.raises(ConflictError, match="deleted"),
    ):
        resume(session, abandoned)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"learn_snr_min": 1e4}, "only 0 of the current run have scans and pass the cuts"),
        ({"learn_start": "07/04/2020"}, "either way round"),
        ({"warm_start": True, "latent_size": 8}, "warm start cannot change"),
        ({"redo": "map", "learn_ifo": "K1"}, "cannot change learn_ifo"),
    ],
)
def test_impossible_retraining_is_refused(updated, parameters, cause):
    answer = updated[1].post("/jobs", json={"kind": "retrain", **parameters})
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_a_trigger_gets_its_scan_when_its_strain_follows(trained, tmp_path):
    (tmp_path / "times.csv").write_text(f"ifo,time\nK1,{START + DAY + 20}\nK1,{START + 2 * DAY}\n")
    write_strain(tmp_path / "strain.h5", 64, [20, 40], 4096, START + DAY, CHANNEL)
    with trained.serving() as api:
        learnt = len(positions(api))
        trained.call("update", "--triggers", tmp_path / "times.csv")
        before = positions(api)[learnt:]
        trained.call("update", tmp_path / "strain.h5")
        after = positions(api)[learnt:]
        assert after.index[:2].tolist() == before.index.tolist()
        assert after[0].notna().tolist() == [True, False, True]
        assert api.get("/runs/1").json()["added"] == 3
        for query in ({}, {"run": 1}):
            items = api.get("/glitches", params={"start": START + DAY, **query}).json()["items"]
            assert [item["no_scan"] is None for item in items] == [True, True, False]


def test_a_watched_folder_misses_nothing(trained, tmp_path):
    blips = [20, 64, 100, 150]
    series = write_strain(tmp_path / "whole.h5", 192, blips, 4096, START + DAY, CHANNEL)
    for part in range(3):
        series[part * 64 * 4096 : (part + 1) * 64 * 4096].write(tmp_path / f"{part}.h5")
    watched = tmp_path / "watched"
    watched.mkdir()

    def seen(api):
        items = api.get("/glitches", params={"start": START + DAY}).json()["items"]
        return [round(item["time"] - START - DAY) for item in items if item["novelty"]]

    with trained.serving("serve", "--watch", watched) as api:
        content = (tmp_path / "1.h5").read_bytes()
        with (watched / "1.h5").open("wb") as unfinished:
            unfinished.write(content[: len(content) // 2])
            unfinished.flush()
            shutil.copy(tmp_path / "0.h5", watched)
            wait_for(lambda: seen(api) == blips[:1], 60)
            unfinished.write(content[len(content) // 2 :])
        # What arrives during a retraining is in the run that this makes.
        job = api.post("/jobs", json={"kind": "retrain", "epochs": 20}).json()
        wait_for(lambda: seen(api) == blips[:3], 60)
        assert finished(api, job["id"])["state"] == "succeeded"
        assert seen(api) == blips[:3]
    shutil.copy(tmp_path / "2.h5", watched)
    with trained.serving("serve", "--watch", watched) as api:
        wait_for(lambda: seen(api) == blips, 60)
        jobs = api.get("/jobs").json()["items"]
        assert [job["state"] for job in jobs if job["kind"] == "update"] == ["succeeded"] * 3


def test_short_files_gather_until_they_make_a_first_run(empty, tmp_path):
    series = write_strain(tmp_path / "whole.h5", 48, [20])
    watched = tmp_path / "watched"
    watched.mkdir()
    with empty.serving("serve", "--watch", watched) as api:
        for part, state in enumerate(("failed", "succeeded")):
            series[part * 24 * 1024 : (part + 1) * 24 * 1024].write(watched / f"{part}.h5")
            wait_for(lambda part=part: len(api.get("/jobs").json()["items"]) > part, 60)
            assert finished(api, api.get("/jobs").json()["items"][0]["id"])["state"] == state
        assert api.get("/glitches", params={"gps": START + 20}).json()["total"] == 1


def test_a_retraining_takes_in_what_arrives_meanwhile_and_nothing_twice(trained, tmp_path):
    for name, day in (("early", 1), ("late", 2)):
        write_strain(tmp_path / f"{name}.h5", 64, [20, 40], 4096, START + day * DAY, CHANNEL)
    with closing(Lab(trained.home)) as lab:

        def change(action, *arguments):
            with lab.catalog.session.begin() as session:
                return action(session, *arguments)

        lab.step(change(submit_retrain, {"redo": "clusters"}))
        lab.update(tmp_path / "early.h5")
        job = change(submit_retrain, {"redo": "clusters"})
        change(lambda session: make_current(session, find_run(session, 1)))
        lab.update(tmp_path / "late.h5")
        lab.update(tmp_path / "early.h5", start=str(START))  # the same time, as another dataset
        lab.step(job)
    catalog = trained.export("--run", 3)
    new = catalog[catalog.time > START + DAY]
    assert ((new.time - START) % DAY).round().tolist() == [20, 40, 20, 40]
    assert catalog.novelty.notna().all()
