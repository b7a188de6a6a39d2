"""An analyst's work on a run that has a cloud."""

import re

import pytest
from playwright.sync_api import expect

from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from tests.page.looking import (
    cloud,
    clusters,
    dots,
    entry,
    expect_scans,
    expect_selected,
    figure,
    inspector,
    name_cluster,
    point_at_a_dot,
    review,
)
from tests.support import START, finished, wait_for


@pytest.fixture(scope="module")
def server(_trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    with _trained.copy(folder / "home", data_folders=folder.parent).serving() as api:
        yield api


def test_click_a_point_and_name_its_cluster(page, api):
    page.goto(api.page)
    place = point_at_a_dot(page)
    glitch_id = re.search(r"Glitch (\d+)", page.get_by_role("tooltip").inner_text())[1]
    page.mouse.click(*place)
    expect_scans(page, glitch_id)
    glitch = api.get(f"/glitches/{glitch_id}").json()["glitch"]
    inspector(page).get_by_title("Copy the GPS time").click()
    assert abs(float(page.evaluate("navigator.clipboard.readText()")) - glitch["time"]) < 1e-3

    name_cluster(page, glitch["cluster"], "Teardrop")
    page.reload()
    expect(entry(page, "Teardrop")).to_be_visible()
    expect_scans(page, glitch_id)
    expect(inspector(page)).to_contain_text("No label → Teardrop")
    expect(page.get_by_role("img", name="Whitened strain")).to_be_attached(timeout=120_000)
    assert dots(figure(page, page.get_by_title("Download the whitened strain"))).any()
    review(page, "inspector")


def test_the_cloud_turns_with_the_mouse_and_the_keys(page, api):
    page.goto(api.page)
    x, y = point_at_a_dot(page)
    home = dots(cloud(page))

    def is_home():
        return (dots(cloud(page)) & home).sum() > 0.9 * home.sum()

    page.mouse.down()
    page.mouse.move(x + 90, y, steps=3)
    page.mouse.up()
    assert wait_for(lambda: not is_home(), 20)
    expect(inspector(page)).to_have_count(0)  # a drag that starts on a dot is not a click
    page.keyboard.press("Home")
    assert wait_for(is_home, 20)
    page.keyboard.press("ArrowLeft")
    assert wait_for(lambda: not is_home(), 20)


def test_look_up_a_time(page, api):
    page.goto(api.page)
    glitch = api.get("/glitches").json()["items"][10]
    answer = page.get_by_role("region", name="Glitches near this time")

    def look_up(text):
        page.get_by_label("GPS time or date").fill(str(text))
        page.keyboard.press("Enter")

    look_up(glitch["time"] + 0.25)
    expect(answer).to_contain_text("Analysed")
    expect(answer.get_by_role("listitem").first).to_contain_text("\N{MINUS SIGN}0.250 s")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect_scans(page, glitch["id"])

    look_up(glitch["time"] + 3.5)
    answer.get_by_role("button", name="±1 s").click()
    expect(answer).to_contain_text("This time was searched. No glitch was found within 1 s.")

    answer.get_by_role("button", name="Scan this time").click()
    scan = inspector(page).get_by_alt_text("Q-scan of 4 s")
    expect(scan).to_have_js_property("naturalWidth", 224, timeout=120_000)
    assert f"gps={glitch['time'] + 3.5}&" in scan.get_attribute("src")
    review(page, "any-time")

    look_up("2015-09-14 18:50:45 JST")
    expect(answer).to_contain_text("1126259462.000")
    expect(answer).to_contain_text("2015-09-14 09:50:45.000 UTC")
    expect(answer).to_contain_text("No data")
    expect(answer).not_to_contain_text("No glitch was found")

    page.tolerated.append("status of 422")
    look_up("teatime")
    expect(answer.get_by_role("alert")).to_contain_text("'teatime' is not a time. Give GPS seconds")


def test_cut_split_and_merge(page, api):
    page.goto(api.page)
    before = clusters(api)
    automatic = len(before)

    def expect_clusters(count):
        expect(page.get_by_role("heading", name=re.compile(f"^{count} clusters?$"))).to_be_visible()
        assert len(clusters(api)) == count

    page.get_by_role("button", name="Finer").click()
    expect_clusters(automatic + 1)
    page.get_by_role("button", name="Coarser").click()
    expect_clusters(automatic)

    whole = next(cluster for cluster in before if cluster["can_split"])
    entry(page, f"Cluster {whole['id']}").click()
    page.get_by_role("button", name="Split").click()
    expect_clusters(automatic + 1)
    first, second = {c["id"] for c in clusters(api)} - {c["id"] for c in before}
    expect_selected(page, whole["size"])  # the selection has followed its glitches
    expect(page.get_by_role("button", name="Merge these 2 clusters")).to_be_visible()
    entry(page, f"Cluster {first}").click()
    page.get_by_label("Merge with").select_option(str(second))
    page.get_by_role("button", name="Merge", exact=True).click()
    expect_clusters(automatic)
    expect(entry(page, f"Cluster {whole['id']}")).to_have_attribute("aria-expanded", "true")

    page.get_by_role("button", name="Re-cluster").click()
    page.get_by_label("Number of clusters").fill("3")
    review(page, "recluster")
    page.get_by_role("button", name="Find clusters").click()
    expect(page.get_by_role("dialog")).to_have_count(0, timeout=120_000)
    expect_clusters(automatic + 2)
    expect_selected(page, whole["size"])
    page.keyboard.press("Control+z")
    expect_clusters(automatic)

    # A change made elsewhere shows without a reload.
    api.put("/runs/current/cut", json={"clusters": automatic + 2}).raise_for_status()
    expect_clusters(automatic + 2)
    page.get_by_role("button", name="Automatic").click()
    expect_clusters(automatic)


def test_a_name_is_only_text_and_can_be_undone(page, api):
    page.goto(api.page)
    cluster_id, name = clusters(api)[0]["id"], "<img src=x> 散乱光"
    name_cluster(page, cluster_id, name)
    expect(page.locator(".cloud-labels").get_by_text(name)).to_be_visible()
    page.get_by_role("link", name="Diagnostics").click()
    expect(page.get_by_role("rowheader", name=name)).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.go_back()
    page.get_by_role("button", name="History").click()
    page.get_by_role("region", name="History").get_by_title("Undo").first.click()
    page.get_by_role("button", name="Clusters", exact=True).click()
    expect(entry(page, f"Cluster {cluster_id}")).to_be_visible()
    assert clusters(api)[0]["name"] is None


def test_new_glitches_join_the_view_without_disturbing_it(page, api, tmp_path):
    blips = [family for family in PAPER_FAMILIES if family.name == "Blip"]
    simulate(tmp_path, blips, [8], seed=8, spacing=9, first_gps=START + 10_000)
    cluster = clusters(api)[0]
    page.goto(f"{api.page}/?glitch={cluster['typical'][0]}")
    entry(page, f"Cluster {cluster['id']}").click()
    page.get_by_label("Family name").fill("Half typed")
    page.wait_for_url(re.compile("camera="))
    link, canvas = page.url, page.locator(".cloud canvas").element_handle()
    before = api.get("/runs/current").json()["glitches"]

    job = api.post("/jobs", json={"kind": "update", "paths": [str(tmp_path)]}).json()
    assert finished(api, job["id"])["state"] == "succeeded"
    after = api.get("/runs/current").json()["glitches"]
    assert after > before
    expect(page.get_by_label("Selected", exact=True)).to_contain_text(f" of {after}")
    expect(page.get_by_label("Family name")).to_have_value("Half typed")
    assert page.url == link
    assert canvas.evaluate("canvas => canvas.isConnected")


def test_preview_a_clustering_and_keep_it(page, api):
    """It comes last, since it leaves another run current."""
    last_job = api.get("/jobs").json()["items"][0]["id"]
    page.goto(f"{api.page}/?view=diagnostics")
    for chart in ("Davies-Bouldin index", "Mean silhouette", "Train and test loss"):
        expect(page.get_by_role("img", name=chart).locator("svg")).to_be_visible()
    expect(page.get_by_alt_text("reconstruction").first).not_to_have_js_property("naturalWidth", 0)
    before = wait_for(lambda: [pixels] if dots(pixels := cloud(page)).any() else None, 20)[0]

    loss = page.locator(".chart-holder", has=page.get_by_role("img", name="Train and test loss"))
    assert dots(figure(page, loss.get_by_role("button"))).any()

    page.get_by_role("button", name="k-means++").click()
    page.get_by_role("button", name="11", exact=True).click()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("k-means++, k = 11")
    expect(page.locator(".cloud-labels span")).to_have_count(11)
    recoloured = abs(cloud(page) - before).max(2) > 60
    assert recoloured[dots(before)].mean() > 0.2
    assert api.get("/jobs").json()["items"][0]["id"] == last_job

    review(page, "diagnostics")
    page.get_by_role("button", name="Keep this clustering").click()
    expect(page.get_by_role("region", name="Job progress")).to_contain_text(f"Job {last_job + 1}")
    assert finished(api, last_job + 1)["state"] == "succeeded"
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("heading", name="11 clusters")).to_be_visible()
    expect(page.get_by_role("region", name="Preview")).to_have_count(0)
