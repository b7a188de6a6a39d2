"""Each view of the page, from a click on its tab until nothing on the screen is still loading."""

import time

from playwright.sync_api import sync_playwright

from tests.page.conftest import FLAGS
from tests.support import Installation, program

WATCH = """
    let asked = 0, began = 0;
    const { fetch } = window;
    window.fetch = async (request, ...rest) => {
        const counts = !/\\/(health|jobs|workers)\\b/.test(request.url ?? request);  // not polls
        asked += counts;
        try { return await fetch(request, ...rest); } finally { asked -= counts; }
    };
    addEventListener("pointerup", (event) => (began = event.timeStamp), true);

    const loading = (image) => !image.complete && image.getBoundingClientRect().top < innerHeight;
    const busy = () =>
        asked || !document.querySelector(".tabs") || document.querySelector(".waiting") ||
        [...document.images].some(loading);
    window.settled = async () => {
        let last = performance.now(), wasBusy = true;
        for (let calm = 0; calm < 30; calm = wasBusy ? 0 : calm + 1) {
            await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
            if (wasBusy) last = performance.now();
            wasBusy = busy();
        }
        return last - began;
    };
"""


def measure(installation: Installation) -> dict[str, str]:
    with installation.serving() as api, sync_playwright() as playwright:
        time.sleep(10)  # while the worker loads its libraries
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.add_init_script(WATCH)
        page.goto(api.page)
        found = {"View: the page, opened": f"{page.evaluate('settled()'):.0f}"}
        explore, *tabs = page.get_by_role("navigation", name="Views").get_by_role("link").all()
        modes = [page.get_by_role("button", name=name, exact=True) for name in ("Scans", "Table")]
        for control in (*tabs, explore, *modes):
            control.click()
            found[f"View: {control.inner_text()}"] = f"{page.evaluate('settled()'):.0f}"
        browser.close()
    return found
