"""Find things on the page as a person does: by what is drawn."""

import io
import os
import re
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import binary_erosion

from tests.support import missing, wait_for

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
ONLY_CANVAS = "* { visibility: hidden !important; outline: 0 !important }"
ONLY_CANVAS += ".cloud canvas { visibility: visible !important }"


def serious_faults(page):
    """Return what axe finds serious or critical in the page as it stands."""
    if not AXE.is_file():
        missing("axe-core (run `make setup`)")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    return [
        f"{fault['id']}: {node['html'][:160]}: {node['failureSummary']}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


def review(page, name):
    """Check the page with axe, in light and dark.

    With `SCREENSHOTS` set to a folder, also save it there in both, on a laptop and a large screen.
    """
    folder, size = os.environ.get("SCREENSHOTS"), page.viewport_size
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        for width, height in [(1920, 1080), (1280, 720)] if folder else []:
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_timeout(400)
            page.screenshot(path=Path(folder) / f"{name}-{scheme}-{width}.png")
        faults = serious_faults(page)
        assert not faults, "\n".join(faults)
    page.set_viewport_size(size)


def cloud(page):
    """Return the canvas's pixels, (rows, columns, RGB), without what floats over it."""
    picture = page.locator(".cloud canvas").screenshot(style=ONLY_CANVAS)
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)


def dots(pixels):
    """Return which pixels are well inside a coloured dot."""
    return binary_erosion(np.ptp(pixels, axis=2) > 60)


def point_at_a_dot(page):
    """Move the mouse onto a dot of the cloud that no label covers, and return where that is."""
    canvas = page.locator(".cloud canvas")
    found = wait_for(lambda: np.argwhere(dots(cloud(page))).tolist(), 20)
    box = canvas.bounding_box()
    x, y = next(
        place
        for place in ([box["x"] + column, box["y"] + row] for row, column in found[::7])
        if canvas.evaluate("(canvas, [x, y]) => document.elementFromPoint(x, y) === canvas", place)
    )
    page.mouse.move(x, y)
    return x, y


def inspector(page):
    return page.get_by_role("complementary", name="Inspector")


def expect_scans(page, glitch_id):
    """Wait until the inspector has loaded the four scans of a glitch."""
    expect(inspector(page).get_by_role("heading", level=2)).to_have_text(f"Glitch {glitch_id}")
    for duration in (0.5, 1, 2, 4):
        scan = inspector(page).get_by_alt_text(f"Q-scan of {duration} s")
        assert f"/{glitch_id}/qscan.png?duration={duration}" in scan.get_attribute("src")
        expect(scan).to_have_js_property("naturalWidth", 224)


def entry(page, title):
    """Return the button that opens a cluster in the list."""
    clusters = page.get_by_role("region", name="Clusters", exact=True)
    return clusters.locator("li > button").filter(has=page.get_by_text(title, exact=True))


def name_cluster(page, cluster_id, name):
    entry(page, f"Cluster {cluster_id}").click()
    page.get_by_label("Family name").fill(name)
    page.keyboard.press("Enter")
    expect(entry(page, name)).to_be_visible()


def clusters(api):
    return api.get("/runs/current/clusters").json()["items"]


def drag(page, *path):
    page.mouse.move(*path[0])
    page.mouse.down()
    for place in path[1:]:
        page.mouse.move(*place)
    page.mouse.up()


def expect_selected(page, glitches):
    expect(page.get_by_label("Selected", exact=True)).to_contain_text(
        re.compile(f"^{glitches:,} of")
    )


def scans_in(part):
    """Return the ids of the glitches whose small scans are in a part of the page."""
    names = part.locator("img").evaluate_all("images => images.map(image => image.alt)")
    return [int(re.search(r"\d+", name)[0]) for name in names]


def link_of(page):
    page.get_by_title("Copy a link to this view").click()
    expect(page.get_by_text("Copied a link")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def figure(page, button):
    """Download a figure, and return its pixels."""
    with page.expect_download() as download:
        button.click()
    if folder := os.environ.get("SCREENSHOTS"):
        download.value.save_as(Path(folder) / download.value.suggested_filename)
    return np.asarray(Image.open(download.value.path()).convert("RGB"), int)


def listed(api, **filters):
    return api.get("/glitches", params=filters).json()["items"]
