"""Time the page in Chromium with no GPU, and the query for a GPS time, on made-up catalogs.

python -m benchmarks.page [--glitches 45000 1000000] [--home FOLDER] [--emulate-gpu]

Each time runs from the browser's own stamp on the mouse event to the frame after the page shows
the result. The first visit finds the server with nothing loaded; every visit has an empty cache.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.synthetic import SECONDS_APART, START, fabricate
from tests.page.conftest import FLAGS, NO_GPU
from tests.support import Installation, program

REPEATS = 24
QUERIES = 500

WATCH = """
    const frame = () => new Promise(requestAnimationFrame);
    const find = (selector) => [...document.querySelectorAll(selector)];
    const loaded = (all) => all.length && all.every((it) => it.complete && it.naturalWidth);
    let released;
    addEventListener("pointerup", (event) => (released = event.timeStamp), true);

    const shown = {
        page: () =>
            find(".cloud-labels span").some((label) => label.style.translate) &&
            loaded(find(".sheet img").slice(0, 8)),
        scans: () => loaded(find(".scan img")) && find(".scan img")[0].src,
        selection: () => find(".tally")[0].textContent,
    };
    async function until(condition) {
        do await frame(); while (!condition());
        await new Promise((painted) => setTimeout(painted));
        return performance.now();
    }
    window.usable = until(shown.page);
    window.expectChange = (what) => {
        const before = shown[what]();
        const changed = () => ![before, 0, false].includes(shown[what]());
        window.change = until(changed).then((at) => at - released);
    };

    window.dragging = async (seconds) => {
        const canvas = find(".cloud canvas")[0], context = canvas.getContext("2d");
        const { x, y } = canvas.getBoundingClientRect(), { putImageData } = context;
        let frames = 0;
        context.putImageData = (...given) => (frames++, putImageData.apply(context, given));
        const start = performance.now();
        while (performance.now() < start + 1000 * seconds) {
            const at = { clientX: x + 60 + (performance.now() - start) / 10, clientY: y + 60 };
            const mouse = { pointerId: 1, pointerType: "mouse", buttons: 1, bubbles: true };
            canvas.dispatchEvent(new PointerEvent("pointermove", { ...at, ...mouse }));
            await frame();
        }
        return (1000 * frames) / (performance.now() - start);
    };
"""


def timed(page, what: str, act) -> float:
    page.wait_for_timeout(700)  # as a person pauses, so that the last action has died down
    page.evaluate("what => expectChange(what)", what)
    act()
    return page.evaluate("window.change")


def lasso(page, box: dict, radius: float) -> None:
    turns = np.linspace(0, 2 * np.pi, 40)
    xs = box["x"] + box["width"] * (0.5 + radius * np.cos(turns))
    ys = box["y"] + box["height"] * (0.5 + radius * np.sin(turns))
    page.keyboard.down("Shift")
    page.mouse.move(xs[0], ys[0])
    page.mouse.down()
    for x, y in zip(xs[1:], ys[1:], strict=True):
        page.mouse.move(x, y)
    page.mouse.up()
    page.keyboard.up("Shift")


def visit(browser, address: str, size: dict):
    page = browser.new_page(viewport=size)
    page.add_init_script(WATCH)
    page.goto(address)
    return page, page.evaluate("window.usable")


def measure_page(browser, address: str, size: dict) -> None:
    for which in ("first visit", "later visit"):
        page, milliseconds = visit(browser, address, size)
        print(f"  usable, {which}: {milliseconds / 1000:.2f} s")
        if which == "first visit":
            page.close()

    box = page.locator(".cloud canvas").bounding_box()
    page.wait_for_timeout(1000)
    page.mouse.move(box["x"] + 60, box["y"] + 60)
    page.mouse.down()
    print(f"  dragging: {page.evaluate('dragging(4)'):.0f} fps")
    page.mouse.up()
    page.keyboard.press("Home")

    entries = page.locator(".entry > button")
    times = {"filter": [timed(page, "selection", entries.nth(n % 3).click) for n in range(REPEATS)]}
    page.keyboard.press("Escape")
    times["lasso"] = [
        timed(page, "selection", lambda radius=radius: lasso(page, box, radius))
        for radius in np.resize([0.25, 0.45], REPEATS)
    ]
    page.keyboard.press("Escape")
    # Each is a glitch whose four scans this browser has not seen.
    page.get_by_role("button", name="Table").click()
    rows = page.locator("button.line")
    rows.first.wait_for()
    times["click to four scans"] = [timed(page, "scans", row.click) for row in rows.all()[:12]]
    page.close()
    for name, values in times.items():
        print(f"  {name}: median {np.median(values):.0f} ms, slowest {max(values):.0f} ms")


def measure_queries(api, glitches: int) -> None:
    milliseconds = []
    for gps in np.random.default_rng(0).uniform(START, START + glitches * SECONDS_APART, QUERIES):
        began = time.perf_counter()
        api.get("/glitches", params={"gps": gps, "window": 10}).raise_for_status()
        milliseconds.append(1000 * (time.perf_counter() - began))
    median, slow = np.percentile(milliseconds, [50, 95])
    print(f"  GPS query: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


def measure(home: Path, size: dict, flags: list[str]) -> None:
    with Installation(home).serving() as api, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        glitches = api.get("/runs/current").json()["glitches"]
        print(f"{glitches:,} glitches, at {size['width']} x {size['height']}")
        measure_page(browser, api.page, size)
        browser.close()
        measure_queries(api, glitches)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--glitches", type=int, nargs="+", default=[45_000, 1_000_000])
    parser.add_argument("--home", type=Path, help="use a catalog that benchmarks.synthetic made")
    parser.add_argument(
        "--window", type=int, nargs=2, default=[1920, 1080], metavar=("WIDTH", "HEIGHT")
    )
    parser.add_argument(
        "--emulate-gpu", action="store_true", help="put the page together through SwiftShader too"
    )
    args = parser.parse_args()
    flags = [flag for flag in FLAGS if not (args.emulate_gpu and flag == NO_GPU)]
    size = dict(zip(("width", "height"), args.window, strict=True))
    if args.home:
        measure(args.home.resolve(), size, flags)
    for glitches in [] if args.home else args.glitches:
        with tempfile.TemporaryDirectory() as folder:
            fabricate(Path(folder) / "home", glitches)
            measure(Path(folder) / "home", size, flags)


if __name__ == "__main__":
    main()
