"""An analyst's work on a run that has a cloud."""

import re

from playwright.sync_api import expect

from tests.page.looking import (
    cloud,
    clusters,
    dots,
    entry,
    expect_scans,
    inspector,
    name_cluster,
    point_at_a_dot,
)
from tests.support import finished, wait_for


def test_click_a_point_name_its_cluster_and_retrain(page, visit, trained):
    api = visit(trained)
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
    expect(inspector(page)).to_contain_text("Teardrop")

    page.get_by_role("link", name="Jobs").click()
    page.get_by_label("Seed", exact=True).fill("5")
    with page.expect_response(lambda response: response.request.method == "POST") as submitted:
        page.get_by_role("button", name="Start retraining").click()
    assert submitted.value.request.post_data_json == {"kind": "retrain", "seed": 5}
    job_id = submitted.value.json()["id"]
    progress = page.get_by_role("region", name="Job progress")
    expect(progress).to_contain_text(f"Job {job_id}")
    progress.get_by_role("button", name="Cancel").click()
    expect(progress.get_by_role("status")).to_have_text("Cancelled")
    progress.get_by_role("button", name="Resume").click()
    expect(progress.get_by_role("status")).to_have_text("Succeeded", timeout=400_000)
    expect(progress.get_by_role("img", name="Train and test loss")).to_contain_text("Epoch")

    run = api.get("/runs/current").json()
    assert run["parameters"]["seed"] == 5
    progress.get_by_role("button", name=f"Open run {run['id']}").click()
    expect(inspector(page)).to_contain_text("Teardrop")
    assert wait_for(lambda: dots(cloud(page)).any(), 20)


def test_the_cloud_turns_with_the_mouse_and_the_keys(page, visit, trained):
    visit(trained)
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


def test_look_up_a_time(page, visit, trained):
    api = visit(trained)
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

    look_up("2015-09-14 18:50:45 JST")
    expect(answer).to_contain_text("1126259462.000")
    expect(answer).to_contain_text("2015-09-14 09:50:45.000 UTC")
    expect(answer).to_contain_text("No data")
    expect(answer).not_to_contain_text("No glitch was found")

    page.tolerated.append("status of 422")
    look_up("teatime")
    expect(answer.get_by_role("alert")).to_contain_text("'teatime' is not a time. Give GPS seconds")


def test_cut_split_and_merge(page, visit, trained):
    api = visit(trained)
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
    entry(page, f"Cluster {first}").click()
    page.get_by_label("Merge with").select_option(str(second))
    page.get_by_role("button", name="Merge").click()
    expect_clusters(automatic)
    expect(entry(page, f"Cluster {whole['id']}")).to_have_attribute("aria-expanded", "true")

    # A change made elsewhere shows without a reload.
    api.put("/runs/current/cut", json={"clusters": automatic + 2}).raise_for_status()
    expect_clusters(automatic + 2)
    page.get_by_role("button", name="Automatic").click()
    expect_clusters(automatic)


def test_a_name_is_only_text_and_can_be_undone(page, visit, trained):
    api = visit(trained)
    cluster_id, name = clusters(api)[0]["id"], "<img src=x> 散乱光"
    name_cluster(page, cluster_id, name)
    expect(page.locator(".cloud-labels").get_by_text(name)).to_be_visible()
    page.get_by_role("link", name="Diagnostics").click()
    expect(page.get_by_role("rowheader", name=name)).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)

    page.go_back()
    page.get_by_role("button", name="Undo").click()
    expect(entry(page, f"Cluster {cluster_id}")).to_be_visible()
    assert clusters(api)[0]["name"] is None


def test_preview_a_clustering_and_keep_it(page, visit, trained):
    api = visit(trained, "/?view=diagnostics")
    for chart in ("Davies-Bouldin index", "Mean silhouette", "Train and test loss"):
        expect(page.get_by_role("img", name=chart).locator("svg")).to_be_visible()
    expect(page.get_by_alt_text("reconstruction").first).not_to_have_js_property("naturalWidth", 0)
    before = wait_for(lambda: [pixels] if dots(pixels := cloud(page)).any() else None, 20)[0]

    page.get_by_role("button", name="k-means++").click()
    page.get_by_role("button", name="11", exact=True).click()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("k-means++, k = 11")
    expect(page.locator(".cloud-labels span")).to_have_count(11)
    recoloured = abs(cloud(page) - before).max(2) > 60
    assert recoloured[dots(before)].mean() > 0.2
    assert len(api.get("/jobs").json()["items"]) == 1

    page.get_by_role("button", name="Keep this clustering").click()
    expect(page.get_by_role("region", name="Job progress")).to_contain_text("Job 2")
    assert finished(api, 2)["state"] == "succeeded"
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("heading", name="11 clusters")).to_be_visible()
    expect(page.get_by_role("region", name="Preview")).to_have_count(0)


def test_without_webgl_the_scans_are_still_there(page, visit, trained):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    visit(trained)
    expect(page.get_by_role("heading", name="The cloud needs WebGL 2")).to_be_visible()
    page.get_by_role("button", name="Browse the scans").click()
    expect(page.get_by_text("loudest first")).to_be_visible()
