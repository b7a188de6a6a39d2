"""Find things on the page as a person does: by what is drawn."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import binary_erosion

from tests.support import wait_for

ONLY_CANVAS = "* { visibility: hidden !important } canvas { visibility: visible !important }"


def cloud(page):
    """Return the canvas's pixels, (rows, columns, RGB), without what floats over it."""
    picture = page.locator("canvas").screenshot(style=ONLY_CANVAS)
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)


def dots(pixels):
    """Return which pixels are well inside a coloured dot."""
    return binary_erosion(np.ptp(pixels, axis=2) > 60)


def point_at_a_dot(page):
    """Move the mouse onto a dot of the cloud that no label covers, and return where that is."""
    canvas = page.locator("canvas")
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
    expect(inspector(page).get_by_role("heading")).to_have_text(f"Glitch {glitch_id}")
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
