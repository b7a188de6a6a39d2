"""New data, new families, the queue of suggestions, and retraining that keeps the names."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from tests.page.looking import clusters, entry, name_cluster, review
from tests.support import START, wait_for

LATER = START + 10_000


@pytest.fixture(scope="module")
def later(once):
    """Later strain, in which scattered light has joined two of the three known families."""

    def fill(folder):
        families = [
            f for f in PAPER_FAMILIES if f.name in ("Blip", "Lower Line", "Scattered Light")
        ]
        simulate(folder / "today", families, [12, 12, 24], seed=8, spacing=9, first_gps=LATER)

    return once("later", fill)


def glitches(api):
    return api.get("/glitches").json()["items"]


def labels(api):
    return {glitch["id"]: glitch["label"] for glitch in glitches(api) if glitch["label"]}


def test_added_data_brings_a_candidate_family_to_name(page, visit, trained, later, tmp_path):
    folder = shutil.copytree(later, tmp_path / "data")
    (folder / "today" / "broken.h5").write_text("not HDF5")
    trained.env["GLITCHSCOPE_DATA_FOLDERS"] = str(folder)
    api = visit(trained, "/?view=news")
    expect(page.get_by_role("heading", name="Nothing has arrived since run 1")).to_be_visible()
    expect(page.get_by_text("No rate changed significantly")).to_be_visible()
    review(page, "news-nothing")

    page.get_by_role("button", name="Add data").click()
    page.get_by_role("button", name=str(folder)).click()
    page.get_by_role("button", name="today").click()
    page.get_by_role("button", name="Choose this folder").click()
    preview = page.get_by_role("region", name="Preview")
    expect(preview).to_contain_text("of K1:SIMULATED-STRAIN", timeout=120_000)
    expect(preview.get_by_role("group", name="Skipped")).to_contain_text("broken.h5")
    expect(preview.get_by_text("Simulated", exact=True)).to_be_visible()
    review(page, "add-data")
    preview.get_by_role("button", name="Add to run 1").click()

    job = page.get_by_role("region", name="Job progress")
    expect(job.get_by_role("status")).to_have_text("Succeeded", timeout=200_000)
    added = api.get("/runs/current").json()["added"]
    expect(job).to_contain_text(f"{added} placed in the cloud")
    expect(job.get_by_role("group", name="Skipped")).to_contain_text("broken.h5")
    expect(page.get_by_role("list", name="Updates")).to_contain_text(f"+{added}")
    expect(page.get_by_role("table", name="Workers")).to_contain_text("cpu")
    review(page, "jobs-update")

    job.get_by_role("button", name="See what").click()
    card = page.get_by_role("region", name="Candidate 1")
    candidate = api.get("/runs/current/news").json()["candidates"][0]
    first_seen = float(card.get_by_title("Copy the GPS time").inner_text())
    assert first_seen == pytest.approx(candidate["first_seen"], abs=1e-3)
    expect(card.get_by_role("img").first).to_have_js_property("naturalWidth", 224)
    review(page, "news")

    name = "<b>散乱光</b>"
    card.get_by_label("Family name").fill(name)
    page.keyboard.press("Enter")
    expect(card.get_by_role("heading")).to_have_text(name)
    assert labels(api) == dict.fromkeys(candidate["members"], name)
    truth = pd.read_csv(folder / "today" / "truth.csv")
    named = [glitch["time"] for glitch in glitches(api) if glitch["label"]]
    found = [truth.family[(truth.time - time).abs().idxmin()] for time in named]
    assert found.count("Scattered Light") >= max(20, 0.9 * len(found))

    rates = page.get_by_role("region", name="Rate changes")
    expect(rates.get_by_role("row").nth(1)).to_contain_text(re.compile(f"{name}.*<0.001"))
    expect(rates.get_by_label("Split at")).to_have_attribute("placeholder", str(LATER + 2))
    review(page, "news-named")
    rates.get_by_label("Split at").fill("7 April 2020 17:20 JST")
    page.keyboard.press("Enter")
    expect(rates).to_contain_text("2020-04-07 08:20:00 \N{EN DASH} ")
    page.tolerated.append("status of 422")
    rates.get_by_label("Split at").fill("teatime")
    page.keyboard.press("Enter")
    expect(rates.get_by_role("alert")).to_contain_text("'teatime' is not a time")

    card.get_by_role("button", name="Export").click()
    review(page, "export-dialog")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert list(pd.read_csv(download.value.path()).id) == candidate["members"]
    page.keyboard.press("Escape")

    card.get_by_role("button", name="Explore").click()
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text(f"These {candidate['size']} glitches")


def test_the_queue_by_keyboard(page, visit, trained):
    api = visit(trained, "/?view=review")
    expect(page.get_by_text("Suggestions learn from you")).to_be_visible()
    review(page, "review-nothing")
    for cluster, name in zip(clusters(api), ["First", "Second", "Third"], strict=False):
        body = {"ids": cluster["typical"][:5], "family": name}
        api.post("/labels", json=body).raise_for_status()
    given = labels(api)
    least_certain = api.get("/runs/current/suggestions").json()["items"][0]["glitch"]
    shown = page.get_by_role("region", name="The glitch").get_by_role("heading")
    suggested = page.get_by_role("region", name="The suggested family")
    expect(shown).to_have_text(f"Glitch {least_certain}")
    expect(page.get_by_alt_text("Q-scan of 4 s")).to_have_js_property("naturalWidth", 224)
    expect(suggested.get_by_role("img")).to_have_count(5)
    review(page, "review")

    page.get_by_role("button", name="Your name").click()
    expect(page.get_by_role("dialog").get_by_label("Name")).to_be_focused()
    page.keyboard.type("night shift\n")

    def press(key, then=""):
        """Give a verdict, and return the glitch and the family that it was on."""
        title, family = shown.inner_text(), suggested.get_by_role("heading").inner_text()
        page.keyboard.press(key)
        page.keyboard.type(then)
        expect(shown).not_to_have_text(title)
        return int(title.split()[1]), family.removesuffix("?")

    # The queue moves on although the server has yet to hear of the first verdict.
    held = []
    page.route("**/labels", lambda route: held.append(route), times=1)
    accepted, family = press("a")
    rejected, not_family = press("r")
    skipped, _ = press("s")
    renamed, _ = press("l", "A rarer sort\n")
    mistaken, _ = press("2")
    page.keyboard.press("u")
    expect(shown).to_have_text(f"Glitch {mistaken}")
    assert press("3")[0] == mistaken
    assert labels(api) == given
    held[0].continue_()
    expect(page.get_by_text("4 verdicts, all saved")).to_be_visible()
    given |= {accepted: family, renamed: "A rarer sort", mistaken: "Third"}
    assert labels(api) == given
    assert api.get(f"/glitches/{rejected}").json()["glitch"]["suggested_label"] != not_family
    assert skipped not in given
    assert api.get("/label-events").json()["items"][0]["author"] == "night shift"

    # A colleague's label is not overwritten by someone who has not seen it.
    page.tolerated.append("status of 409")
    contested = int(shown.inner_text().split()[1])
    api.post("/labels", json={"ids": [contested], "family": "Theirs", "author": "day shift"})
    assert press("a")[0] == contested
    expect(page.get_by_role("alert")).to_contain_text("day shift changed")
    given[contested] = "Theirs"
    assert labels(api) == given
    page.get_by_role("button", name="Dismiss").click()

    page.get_by_role("region", name="Suggestions").get_by_role("button", name="Second").click()
    expect(suggested.get_by_role("heading")).to_have_text("Second?")
    second = next(f["id"] for f in api.get("/families").json()["items"] if f["name"] == "Second")
    queue = api.get("/runs/current/suggestions", params={"family": second, "limit": 1000}).json()
    confident = [item["glitch"] for item in queue["items"] if item["confidence"] >= 0.9]
    assert 0 < len(confident) < queue["total"]
    page.get_by_role("button", name="Accept the confident").click()
    accept = page.get_by_role("button", name=f"Accept {len(confident)} suggestion")
    expect(accept).to_be_enabled()
    review(page, "review-accept")
    accept.click()
    expect(page.get_by_text("5 verdicts, all saved")).to_be_visible()
    assert labels(api) == given | dict.fromkeys(confident, "Second")
    page.keyboard.press("Control+z")
    assert wait_for(lambda: labels(api) == given, 20)


def test_names_outlast_retraining_and_the_earlier_run_comes_back(page, visit, trained):
    api = visit(trained)
    names = ["First", "Second"]
    for cluster, name in zip(clusters(api), names, strict=False):
        name_cluster(page, cluster["id"], name)
    given = labels(api)
    assert set(given.values()) == set(names)

    page.get_by_role("link", name="Runs").click()
    form = page.get_by_role("region", name="Retrain")
    start = form.get_by_role("button", name="Start retraining")
    expect(form.get_by_role("status")).to_contain_text(f"for {len(glitches(api))} glitches")
    page.tolerated.append("status of 422")
    form.locator("summary", has_text="Data").click()
    form.get_by_label("Least SNR").fill("5000")
    expect(form.get_by_role("alert")).to_contain_text("Training needs at least 50 glitches")
    expect(start).to_be_disabled()
    form.get_by_label("Least SNR").fill("11")
    loud = sum(glitch["snr"] >= 11 for glitch in glitches(api))
    expect(form.get_by_role("status")).to_contain_text(f"for {loud} glitches")
    form.get_by_label("Seed", exact=True).fill("5")
    form.get_by_label("Warm start").check()
    review(page, "retrain")
    with page.expect_request("**/jobs") as submitted:
        start.click()
    changes = {"learn_snr_min": 11, "seed": 5, "warm_start": True}
    assert submitted.value.post_data_json == {"kind": "retrain", **changes}

    job = page.get_by_role("region", name="Job progress")
    job.get_by_role("button", name="Cancel").click()
    expect(job.get_by_role("status")).to_have_text("Cancelled")
    job.get_by_role("button", name="Resume").click()
    expect(job.get_by_role("status")).to_have_text("Succeeded", timeout=400_000)
    expect(job.get_by_role("img", name="Train and test loss")).to_contain_text("Epoch")
    review(page, "jobs-retrain")
    job.get_by_role("button", name="Open run 2").click()
    for name in names:
        expect(entry(page, name).first).to_be_visible()
    assert api.get("/runs/current").json()["parameters"]["seed"] == 5
    assert labels(api) == given

    page.get_by_role("link", name="Runs").click()
    comparison = page.get_by_role("region", name="Comparison")
    for name in names:
        change = comparison.get_by_role("listitem").filter(has_text=name)
        expect(change).to_contain_text(re.compile("^(Kept|Split)"))
        for run in (1, 2):
            expect(change.get_by_role("group", name=f"In run {run}")).to_contain_text(name)
    review(page, "runs")
    first = page.get_by_role("listitem", name="Run 1")
    first.get_by_role("button", name="Make current").click()
    expect(first.get_by_text("Current", exact=True)).to_be_visible()
    assert api.get("/runs/current").json()["id"] == 1

    page.get_by_role("button", name="Delete run 2").click()
    expect(page.get_by_role("dialog")).to_contain_text("What is kept")
    review(page, "runs-delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete run 2").click()
    expect(page.get_by_text("Deleted run 2, which freed")).to_be_visible()
    assert [run["id"] for run in api.get("/runs").json()["items"]] == [1]
    assert labels(api) == given

    # What a later step cannot change is neither shown nor sent.
    form.get_by_label("Seed", exact=True).fill("9")
    form.get_by_role("button", name="Clusters only").click()
    expect(form.get_by_label("Seed", exact=True)).to_have_count(0)
    with page.expect_request("**/jobs") as submitted:
        start.click()
    assert submitted.value.post_data_json == {"kind": "retrain", "redo": "clusters"}
