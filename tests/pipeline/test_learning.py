"""Whole runs: what they find, that they repeat, and what they keep."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from benchmarks.recovery import score
from glitchscope.scanformat import COLOUR_LIMIT
from glitchscope.viridis import RGB
from glitchscope_worker.readers.gravityspy import inspect_pngs
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from tests.support import QUICK, Installation, finished


def test_the_default_recipe_recovers_common_and_rare_families(empty, tmp_path):
    simulate(tmp_path / "strain", PAPER_FAMILIES, [500, 120, 120, 60, 40, 30, 30, 27], 11, 8.5)
    empty.call("run", tmp_path / "strain")
    scores = score(pd.read_csv(tmp_path / "strain" / "truth.csv"), empty.export())
    assert scores["found"] >= 0.95
    assert scores["spurious"] < 0.01
    assert scores["triggers per glitch"] <= 1.1
    assert scores["ARI"] >= 0.9
    assert scores["macro-F1"] >= 0.92
    assert scores["worst F1"] >= 0.7


def test_the_same_data_and_seed_give_the_same_result(trained, strain, tmp_path):
    fresh = Installation(tmp_path / "fresh")
    summary = fresh.call("run", strain, *QUICK).stdout
    assert "of simulated strain (K1)" in summary
    expected = trained.export()
    assert expected.novelty.notna().all()
    pd.testing.assert_frame_equal(fresh.export(), expected, check_exact=True)

    assert "reused" in fresh.call("run", strain, *QUICK).stderr
    pd.testing.assert_frame_equal(fresh.export(), expected, check_exact=True)


def test_the_paper_recipe_runs_and_labels_carry_over(trained, strain):
    with trained.serving() as api:
        for cluster in api.get("/runs/current/clusters").json()["items"]:
            api.patch(f"/clusters/{cluster['id']}", json={"name": f"Family {cluster['id']}"})
        before = trained.export().dropna(subset="label").set_index("id")
        small = "--epochs 1 --steps-per-epoch 2 --batch-size 8 --latent-size 16 --k 5"
        trained.call("run", strain, "--recipe", "paper", *small.split())
        after = trained.export().set_index("id")
        assert after.label[before.index].equals(before.label)
        assert after.cluster.nunique() == 5

        parameters = api.get("/runs/current").json()["parameters"]
        assert (parameters["learning_rate"], parameters["clustering"]) == (5e-4, "spectral")
        example = api.get("/runs/current/diagnostics").json()["examples"][0]
        assert api.get(f"/runs/current/diagnostics/examples/{example}/input.png").is_success
        again = {"kind": "retrain", "redo": "clusters", "cluster_space": "latent", "k": 3}
        assert finished(api, api.post("/jobs", json=again).json()["id"])["state"] == "succeeded"
        assert len(api.get("/runs/current/clusters").json()["items"]) == 3
        assert api.get("/runs/1/clusters").json()["items"][0]["name"].startswith("Family")


def test_gravity_spy_images_separate_blips_from_whistles(empty, data):
    summary = empty.call("run", data / "labelled" / "gravityspy-sample.h5").stdout
    catalog = empty.export()
    assert len(catalog) == catalog.source_id.nunique() == 96
    assert catalog.time.isna().all()
    assert catalog.label.isna().all()
    table = pd.crosstab(catalog.cluster, catalog.reference_label)
    assert table.Blip.idxmax() != table.Whistle.idxmax()
    assert np.minimum(table.Blip, table.Whistle).sum() <= 2
    assert "macro-F1" in summary


def test_png_folders_import_whole_or_cropped(empty, data, tmp_path):
    folder = shutil.copytree(
        data / "labelled" / "gravityspy-png", tmp_path / "images", copy_function=shutil.copyfile
    )
    (tmp_path / "images").chmod(0o755)
    (folder / "Lone").mkdir()
    shutil.copyfile(next(folder.glob("Blip/*")), folder / "Lone" / "H1_abc_spectrogram_1.0.png")
    assert "lacks its 0.5 and 2 and 4 s image" in empty.call("run", folder).stdout
    catalog = empty.export()
    assert catalog[["ifo", "source_id", "reference_label"]].to_numpy().tolist() == [
        ["L1", "EVwqC7BNFr", "Whistle"],
        ["H1", "uQOcvAIECv", "Blip"],
    ]


@pytest.mark.parametrize("cropped", [False, True])
def test_viridis_inverts_to_energy(tmp_path, cropped):
    levels = (
        np.linspace(255, 0, 479).round().astype(int)[:, None].repeat(569 if cropped else 573, 1)
    )
    plot = image = Image.fromarray((RGB[levels] * 255).astype(np.uint8))
    if not cropped:
        image = Image.new("RGBA", (800, 600), "white")
        image.paste(plot, (101, 61))
    for duration in ("0.5", "1.0", "2.0", "4.0"):
        image.save(tmp_path / f"H1_x_spectrogram_{duration}.png")
    (glitch,) = inspect_pngs(list(tmp_path.iterdir()))
    np.testing.assert_allclose(glitch.read()[0], levels[::-1] / 255 * COLOUR_LIMIT, atol=0.35)
