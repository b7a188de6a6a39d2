"""An analyst's day among 45,000 glitches, in the proportions of O3GK."""

import json
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from gwpy.time import from_gps
from playwright.sync_api import expect

from benchmarks.synthetic import LOCK_SECONDS, START, fabricate
from tests.page.looking import (
    cloud,
    clusters,
    dots,
    drag,
    entry,
    expect_scans,
    expect_selected,
    figure,
    inspector,
    link_of,
    listed,
    name_cluster,
    review,
    scans_in,
)
from tests.support import Installation, wait_for

AS_TYPED = "<img src=x> 散乱光"
AS_IF_A_GPU = """
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
        return getContext.call(this, kind, { ...options, failIfMajorPerformanceCaveat: false });
    };
    const gl = WebGL2RenderingContext.prototype, { getExtension, drawArrays } = gl;
    gl.getExtension = function (name) {
        return name.includes("debug_renderer") ? null : getExtension.call(this, name);
    };
    gl.drawArrays = function (...given) {
        window.drawnByWebGL = given[2];
        drawArrays.apply(this, given);
    };
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("workbench") / "home"
    fabricate(home, 45_000)
    with Installation(home).serving() as api:
        yield api


def drawn(page):
    """Return where the cloud has coloured dots, once it has some."""
    return wait_for(lambda: [found] if (found := dots(cloud(page))).any() else None, 20)[0]


def alike(some, others):
    return (some & others).sum() / (some | others).sum()


def lasso(page, left, right):
    """Shift-drag round an upright band of the cloud, given as shares of its width."""
    box = page.locator(".cloud canvas").bounding_box()
    corners = [(left, 0.5), (left, 0.02), (right, 0.02), (right, 0.98), (left, 0.98)]
    page.keyboard.down("Shift")
    drag(page, *((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners))
    page.keyboard.up("Shift")
    expect(page.get_by_title("Remove: Lasso")).to_be_visible()
    return int(page.get_by_label("Selected", exact=True).inner_text().split()[0].replace(",", ""))


def test_paste_a_time_in_japan_and_reach_that_glitch(page, api):
    glitch = listed(api, offset=30_000, limit=1)[0]
    in_japan = from_gps(round(glitch["time"] + 0.02, 3)) + timedelta(hours=9)
    page.goto(api.page)
    drawn(page)
    review(page, "explore")

    page.evaluate(
        "text => navigator.clipboard.writeText(text)", f"{in_japan:%Y-%m-%d %H:%M:%S.%f} JST"
    )
    page.keyboard.press("/")
    page.keyboard.press("Control+v")
    answer = page.get_by_role("region", name="Glitches near this time")
    expect(answer.get_by_role("listitem").first).to_contain_text("\N{MINUS SIGN}0.020 s")
    rate = api.get("/glitches", params={"gps": glitch["time"]}).json()["rate_per_hour"]
    expect(answer).to_contain_text(f"{rate:.0f} per hour")
    expect(answer).to_contain_text(f"{1 - np.exp(-rate * 20 / 3600):.0%}")
    expect(answer).to_contain_text("A match does not show that a candidate is noise")
    review(page, "lookup")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect_scans(page, glitch["id"])


def test_find_a_family_of_27_and_name_it(page, api):
    (rare,) = (cluster for cluster in clusters(api) if cluster["size"] == 27)
    page.goto(api.page)
    page.locator(".cloud-labels").get_by_text(str(rare["id"]), exact=True).click()
    expect_selected(page, 27)
    expect(entry(page, f"Cluster {rare['id']}")).to_be_in_viewport()
    wait_for(lambda: "camera=" in page.evaluate("location.search"), 20)
    seen = drawn(page)
    assert np.argwhere(seen).mean(0) / seen.shape == pytest.approx(
        [0.5, 0.5], abs=0.1
    )  # it has flown there

    page.keyboard.press("n")
    page.keyboard.type(AS_TYPED)
    page.keyboard.press("Enter")
    expect(entry(page, AS_TYPED)).to_be_visible()
    expect(page.locator(".cloud-labels").get_by_text(AS_TYPED)).to_be_visible()
    assert [g["cluster"] for g in listed(api, family=AS_TYPED)] == [rare["id"]] * 27
    review(page, "cluster")

    page.get_by_role("button", name="Table").click()
    expect(page.get_by_role("group", name="Table of glitches")).to_contain_text(AS_TYPED)
    for name in ("Families", "History"):
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("region", name=name)).to_contain_text(AS_TYPED)
    review(page, "table-history")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_brush_one_hour_and_the_cloud_and_sheet_follow(page, api):
    page.goto(api.page)
    everything = drawn(page)
    box = page.get_by_role("application", name="Time brush").bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 3, y)
    page.mouse.wheel(0, -1400)
    span = wait_for(lambda: parse_qs(page.evaluate("location.search")[1:]).get("explore.span"), 20)
    first, last = map(float, span[0].split("_"))
    start = START + 3600 * np.ceil((first - START) / 3600 + 1)
    drag(
        page,
        *(
            (box["x"] + box["width"] * (t - first) / (last - first), y)
            for t in (start, start + 3600)
        ),
    )

    hour = listed(api, start=start, end=start + 3600)
    expect_selected(page, len(hour))
    expect(page.get_by_title(f"Remove: {from_gps(start):%Y-%m-%d %H:%M}")).to_be_visible()
    assert wait_for(lambda: 0 < dots(cloud(page)).sum() < everything.sum() / 3, 20)
    page.get_by_label("Order").select_option("time")
    sheet = page.get_by_role("group", name="Contact sheet")
    assert wait_for(lambda: scans_in(sheet)[:12] == [g["id"] for g in hour[:12]], 20)
    review(page, "brush")

    page.get_by_role("button", name="Rates").click()
    segments = api.get("/runs/current/segments").json()["items"]
    seconds = sum(max(0, min(s["end"], start + 3600) - max(s["start"], start)) for s in segments)
    common = sum(glitch["cluster"] == 1 for glitch in hour)
    expect(page.get_by_role("row", name="Cluster 1")).to_contain_text(
        f"{3600 * common / seconds:.0f}"
    )

    page.get_by_role("button", name="Scans", exact=True).click()
    sheet.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect_scans(page, hour[1]["id"])
    review(page, "sheet-rates")
    sheet.evaluate("sheet => sheet.scrollTo(0, sheet.scrollHeight)")
    assert wait_for(lambda: scans_in(sheet)[-1] == hour[-1]["id"], 20)
    assert len(scans_in(sheet)) < 50


def test_find_look_alikes_label_them_and_undo(page, api):
    glitch = clusters(api)[4]["typical"][0]
    similar = api.get(f"/glitches/{glitch}/similar", params={"limit": 12}).json()["items"]
    nearest = [item["glitch"]["id"] for item in similar]
    page.goto(f"{api.page}/?glitch={glitch}")
    section = inspector(page).get_by_role("region", name="Look-alikes")
    assert wait_for(lambda: scans_in(section), 20) == nearest

    section.get_by_role("button", name="Pick all").click()
    section.get_by_alt_text(f"Glitch {nearest[-1]},").click(modifiers=["Control"])
    page.keyboard.press("l")
    page.keyboard.type("Whistle")
    expect(page.get_by_role("button", name="Label 12 glitches")).to_be_enabled()
    review(page, "label")
    page.keyboard.press("Enter")
    expect(inspector(page).get_by_label("Label history")).to_contain_text("No label → Whistle")
    assert {g["id"] for g in listed(api, family="Whistle")} == {glitch, *nearest[:-1]}

    section.get_by_alt_text(f"Glitch {nearest[-1]}").click()
    expect(inspector(page)).to_contain_text(re.compile(r"WhistleSuggested · \d+%|No label"))
    page.keyboard.press("1")
    expect(page.get_by_text(f"Labelled glitch {nearest[-1]} “Whistle”").first).to_be_visible()
    for keys, left in [
        ("Control+z", 12),
        ("Control+Shift+z", 13),
        ("Control+z", 12),
        ("Control+z", 0),
    ]:
        page.keyboard.press(keys)
        assert wait_for(lambda left=left: len(listed(api, family="Whistle")) == left, 20)
    expect(inspector(page)).to_contain_text("Whistle → no label")


def test_a_copied_link_shows_the_same_in_a_new_browser(page, other_page, api):
    page.goto(api.page)
    home = drawn(page)
    drag(page, (600, 130), (660, 160))
    page.get_by_label("Colour by").select_option("frequency")
    page.get_by_role("button", name="Filter", exact=True).click()
    page.get_by_label("Lowest SNR").fill("12")
    page.get_by_label("Until").fill("2020-04-12 09:00 JST")
    page.keyboard.press("Enter")
    passing = api.get("/glitches?snr_min=12&end=2020-04-12&limit=1").json()["total"]
    expect_selected(page, passing)
    review(page, "filters")
    page.keyboard.press("Escape")

    inside = lasso(page, 0.02, 0.4)
    assert 0 < inside < passing
    columns = np.argwhere(drawn(page))[:, 1] / home.shape[1]
    assert columns.max() < 0.41
    (glitch, *_) = wait_for(lambda: scans_in(page.get_by_label("Contact sheet")), 20)
    page.get_by_label("Contact sheet").locator("img").first.click()
    link = link_of(page)
    assert parse_qs(urlsplit(link).query)["run"] == ["1"]
    assert len(link) < 400

    other_page.goto(link)
    expect_selected(other_page, inside)
    expect_scans(other_page, glitch)
    expect(other_page.get_by_label("Colour by")).to_have_value("frequency")
    assert alike(drawn(other_page), drawn(page)) > 0.9
    assert alike(home, drawn(page)) < 0.5
    review(page, "lasso")

    page.keyboard.press("l")
    page.keyboard.type("Left")
    page.keyboard.press("Enter")
    expect(inspector(other_page)).to_contain_text("No label → Left")
    assert len(listed(api, family="Left", snr_min=12, limit=45_000)) == inside
    assert alike(drawn(other_page), drawn(page)) > 0.9  # the news moved no camera


def test_two_analysts_never_overwrite_each_other_silently(page, api):
    cluster = clusters(api)[5]
    theirs = cluster["typical"][:3]
    page.goto(f"{api.page}/?cluster={cluster['id']}")
    page.get_by_label("Family name").fill("Mine")
    api.post("/labels", json={"ids": theirs, "family": "Theirs", "author": "night shift"})
    expect(page.get_by_text("Replaces 3 labels: Theirs (3).")).to_be_visible()

    page.tolerated.append("status of 409")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name="Someone changed this first")
    expect(dialog).to_contain_text("night shift changed some of these labels")
    review(page, "conflict")
    dialog.get_by_role("button", name="Look again").click()
    assert listed(api, family="Mine") == []
    page.get_by_label(f"Name only the {cluster['size'] - 3} unlabelled").check()
    page.get_by_role("button", name="Save").click()
    expect(entry(page, "Mine")).to_be_visible()
    assert {glitch["id"] for glitch in listed(api, family="Theirs")} == set(theirs)

    page.get_by_role("button", name="Families").click()
    families = page.get_by_role("region", name="Families")
    families.get_by_role("button", name="Theirs").click()
    page.get_by_label("Notes").fill("Seen when the compressor starts.")
    page.get_by_label("Name", exact=True).fill("Compressor")
    page.get_by_title("Colour 12", exact=True).click()
    (family,) = (f for f in api.get("/families").json()["items"] if f["name"] == "Theirs")
    api.patch(f"/families/{family['id']}", json={"notes": "Unknown."}).raise_for_status()
    expect(families).to_contain_text("The saved notes are: Unknown.")
    review(page, "families")
    families.get_by_role("button", name="Save").click()
    dialog.get_by_role("button", name="Overwrite").click()
    expect(page.get_by_title("Remove: Compressor")).to_be_visible()
    saved = api.get("/families").json()["items"][0]
    assert (saved["name"], saved["colour"], saved["notes"][:4]) == ("Compressor", 11, "Seen")

    page.get_by_label("Merge into").select_option(index=1)
    families.get_by_role("button", name="Merge").click()
    expect_selected(page, cluster["size"])


def test_a_clusters_offer_names_only_its_unlabelled(page, api):
    cluster = clusters(api)[6]
    for ids, name in ((cluster["typical"][:5], "Tomte"), (cluster["typical"][5:6], "Koi fish")):
        api.post("/labels", json={"ids": ids, "family": name}).raise_for_status()
    page.goto(f"{api.page}/?cluster={cluster['id']}")
    page.get_by_label("Names among its members").get_by_role("button", name="Tomte").click()
    expect(entry(page, "Tomte")).to_be_visible()
    assert len(listed(api, family="Tomte")) == cluster["size"] - 1


def test_witnesses_colour_the_cloud(page, api):
    page.goto(f"{api.page}/?colour=witness")
    expect(page.get_by_text("No glitch has a witness")).to_be_visible()
    summary = {"ifo": "K1", "gpsstart": START, "gpsend": START + LOCK_SECONDS}
    files = {
        "summary-stats.json": json.dumps({**summary, "rounds": [{"round": 1, "name": "K1:PEM-A"}]}),
        f"K1-HVETO_VETO_SEGS_ROUND_1-{START}-{LOCK_SECONDS}.txt": f"{START} {START + 3600}\n",
    }
    api.post("/imports/hveto", files=[("files", file) for file in files.items()]).raise_for_status()
    expect(page.get_by_role("list", name="Witness channels")).to_contain_text("K1:PEM-A")
    page.locator(".cloud-labels").get_by_text("K1:PEM-A").click()
    expect_selected(page, len(listed(api, end=START + 3600)))
    page.keyboard.press("ArrowRight")
    expect(inspector(page)).to_contain_text("WitnessK1:PEM-A")
    review(page, "witness")


def test_the_cloud_is_the_same_with_a_gpu_and_flat_without_webgl(page, other_page, api):
    page.add_init_script(AS_IF_A_GPU)
    other_page.add_init_script("""
        const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (kind, options) {
            return kind === "2d" ? getContext.call(this, kind, options) : null;
        };
    """)
    for each in (page, other_page):
        each.goto(f"{api.page}/?strip=none")
    solid = drawn(other_page)
    assert alike(drawn(page), solid) > 0.8
    assert page.evaluate("window.drawnByWebGL") == 45_000

    other_page.get_by_role("button", name="2D").click()
    flat = wait_for(lambda: [now] if alike(now := drawn(other_page), solid) < 1 else None, 20)[0]
    drag(other_page, (600, 130), (600, 160))
    assert wait_for(lambda: alike(drawn(other_page), np.roll(flat, 30, 0)) > 0.9, 20)
    assert 0 < lasso(other_page, 0.02, 0.5) < 45_000
    review(other_page, "flat")


def test_every_plot_downloads_as_a_figure(page, api):
    page.goto(api.page)
    name_cluster(page, clusters(api)[2]["id"], "Separated blips")
    page.get_by_title("Remove: Cluster").click()

    def coloured(what):
        pixels = figure(page, page.get_by_title(f"Download {what} as a figure"))
        assert (pixels[:90, :600].max(2) < 80).any(), "it has a title"
        return dots(pixels[:, : 3 * pixels.shape[1] // 4]).mean()

    assert coloured("the cloud") > 0.01
    assert coloured("the glitchgram") > 0.01
    assert coloured("the first scans") > 0.3
    page.get_by_role("button", name="Rates").click()
    assert coloured("the rates") > 0.001
    page.get_by_label("Contact sheet").locator("img").first.click()
    page.get_by_label("Colour limit").select_option("100")
    expect(page.get_by_alt_text("Q-scan of 1 s")).to_have_attribute("src", re.compile("limit=100"))
    assert coloured("the scans") > 0.3
