"""Data going in and out through the page."""

import json
import zipfile

import pandas as pd
import pytest
from gwpy.segments import DataQualityDict
from playwright.sync_api import expect

from tests.page.looking import clusters, review
from tests.pipeline.gwosc import StandIn, write_open_data
from tests.support import START, finished, write_strain


@pytest.fixture
def gwosc(tmp_path):
    """A stand-in for GWOSC, whose O3GK is a minute with three glitches in it."""
    archive = tmp_path / "archive"
    archive.mkdir()
    samples = write_strain(tmp_path / "strain.h5", 64, [10, 32, 50], rate=4096).value
    write_open_data(archive / f"K-K1_GWOSC_O3GK_4KHZ_R1-{START}-64.hdf5", "K1", START, samples)
    run = {"name": "O3GK", "detectors": ["K1"], "gps_start": START, "gps_end": START + 1180800}
    with StandIn(archive, [run]).running() as server:
        yield server


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Drop").set_input_files(file)


def test_a_newcomer_adds_open_data_and_then_a_table(page, visit, empty, gwosc):
    empty.env |= {"GWOSC_SERVER_URL": gwosc.url, "NO_PROXY": "127.0.0.1"}
    api = visit(empty, "/?view=jobs")
    for view in ("Jobs", "What\N{RIGHT SINGLE QUOTATION MARK}s new", "Review", "Runs"):
        page.get_by_role("link", name=view).click()
        expect(page.get_by_role("button", name="Add data")).to_be_visible()
        review(page, f"empty-{view[:4]}")
    page.get_by_role("button", name="Add data").click()
    expect(page.get_by_text("This server has no data folders")).to_be_visible()
    review(page, "empty-data")

    page.get_by_role("button", name="Open data").click()
    page.get_by_role("button", name="Use this preset").click()
    preview = page.get_by_role("region", name="Preview")
    size = f"{next(gwosc.folder.iterdir()).stat().st_size / 1e6:.3g} MB"
    expect(preview).to_contain_text(f"{size} of K1 open data, in 1 file", timeout=120_000)
    assert gwosc.downloads() == []
    review(page, "open-data")
    with page.expect_request("**/jobs") as submitted:
        preview.get_by_role("button", name=f"Download {size} and start the run").click()
    paper = {"kind": "run", "gwosc": "K1", "observing_run": "O3GK", "recipe": "paper"}
    assert submitted.value.post_data_json == paper
    job = page.get_by_role("region", name="Job progress")
    expect(job.get_by_role("status")).to_have_text("Succeeded", timeout=200_000)
    expect(job).to_contain_text("3 glitches cataloged")

    page.tolerated += ["status of 409", "status of 422"]
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("alert")).to_contain_text("Training needs at least 50 glitches")
    expect(page.get_by_role("button", name="Start retraining")).to_be_disabled()

    page.get_by_role("link", name="Data").click()
    page.get_by_role("button", name="Upload").click()
    start = preview.get_by_role("button", name="Add to run 1")
    upload(page, "notes.csv", "colour,shape\nred,round\n")
    expect(preview.get_by_role("alert")).to_contain_text("notes.csv")
    expect(start).to_be_disabled()
    page.get_by_role("button", name="Leave out notes.csv").click()
    rows = [f"{START + 500},413;K1;12,5", f"{START + 600},5;K1;9", "soon;K1;8"]
    upload(page, "mine.csv", "\n".join(["GPS time;IFO;SNR", *rows]))
    expect(preview).to_contain_text("2 triggers kept")
    expect(preview.get_by_role("group", name="Skipped")).to_contain_text("1 row left out")
    review(page, "upload")
    with page.expect_request("**/jobs") as submitted:
        start.click()
    expect(job).to_contain_text("Job 2")
    expect(job.get_by_role("status")).to_have_text("Succeeded", timeout=200_000)
    expect(job).to_contain_text("2 glitches cataloged")
    assert api.get("/glitches").json()["items"][3]["time"] == START + 500.413

    # More updates than one answer lists, as from a watched folder.
    for _ in range(21):
        again = api.post("/jobs", json=submitted.value.post_data_json).json()
        assert finished(api, again["id"])["state"] == "succeeded"
    updates = page.get_by_role("list", name="Updates").get_by_role("listitem")
    expect(updates.first).to_contain_text(f"Job {again['id']} · Updatenothing new")
    expect(updates).to_have_count(3)
    expect(page.get_by_role("list", name="Runs and retraining")).to_contain_text("Job 1")
    expect(job).to_contain_text("2 glitches cataloged")
    review(page, "jobs-many")


def test_exports_and_what_comes_back(page, visit, trained, tmp_path):
    api = visit(trained, "/?view=data&data.task=export")
    cluster = clusters(api)[0]
    api.patch(f"/clusters/{cluster['id']}", json={"name": "Teardrop"}).raise_for_status()

    def download():
        with page.expect_download(timeout=120_000) as started:
            page.get_by_role("button", name="Download").click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    assert len(pd.read_csv(download())) == api.get("/runs/current").json()["glitches"]
    family = page.get_by_label("Glitches", exact=True)
    family.select_option(label=f"Teardrop ({cluster['size']} glitches)")
    page.get_by_label("Format").select_option("Parquet")
    page.get_by_label("Include the latents").check()
    members = pd.read_parquet(download())
    assert list(members.label) == ["Teardrop"] * cluster["size"]
    assert "latent_0" in members
    review(page, "export-table")

    page.get_by_role("button", name="Segments").click()
    page.get_by_label("Seconds after").fill("2")
    expect(page.get_by_text("Informational only")).to_be_visible()
    (flag,) = DataQualityDict.read(download(), format="ligolw").values()
    dead_time = float(abs(flag.active) / abs(flag.known))
    assert abs(flag.active) > 2 * cluster["size"]
    expect(page.get_by_role("region", name="The flag of K1")).to_contain_text(
        f"Dead time{100 * dead_time:.2g}%"
    )
    review(page, "export-segments")
    page.get_by_role("button", name="hveto bundle").click()
    assert any("README" in name for name in zipfile.ZipFile(download()).namelist())
    page.get_by_role("button", name="Report").click()
    assert "Teardrop" in download().read_text()

    page.get_by_role("button", name="Import labels").click()
    first, second = members.time[:2]
    upload(page, "labels.csv", f"ifo,time,label\nK1,{first},Tomte\nK1,{START - 99},Tomte\n")
    expect(page.get_by_role("group", name="Skipped")).to_contain_text("1 with another label")
    expect(page.get_by_role("button", name="Import 0 labels")).to_be_disabled()
    review(page, "import-labels")
    page.get_by_label("Replace labels that differ").check()
    expect(page.get_by_role("button", name="Import 1 label")).to_be_enabled()
    assert api.get(f"/glitches/{members.id[0]}").json()["glitch"]["label"] == "Teardrop"
    page.get_by_role("button", name="Import 1 label").click()
    expect(page.get_by_text("Imported 1 label.")).to_be_visible()
    assert api.get(f"/glitches/{members.id[0]}").json()["glitch"]["label"] == "Tomte"

    page.get_by_role("button", name="Import from hveto").click()
    rounds = [{"round": 1, "name": "K1:PEM-MIC"}]
    summary = {"ifo": "K1", "gpsstart": START, "gpsend": START + 4000, "rounds": rounds}
    (stats := tmp_path / "summary-stats.json").write_text(json.dumps(summary))
    vetoes = tmp_path / f"K1-HVETO_VETO_SEGS_ROUND_1-{START}-4000.txt"
    vetoes.write_text(f"{second - 0.1} {second + 0.1}\n")
    page.get_by_label("Drop").set_input_files([stats, vetoes])
    expect(page.get_by_text("Round 1: K1:PEM-MIC")).to_be_visible()
    page.get_by_role("button", name="Import 1 witness").click()
    expect(page.get_by_text("Imported 1 witness.")).to_be_visible()
    assert api.get(f"/glitches/{members.id[1]}").json()["glitch"]["witness"] == "K1:PEM-MIC"
