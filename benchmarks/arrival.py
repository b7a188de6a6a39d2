"""Time from a 64 s file landing in a watched folder to its glitch showing in an open page.

python -m benchmarks.arrival

The paper's VAE trains on every core meanwhile. The time ends when the page counts the glitch.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import CHANNEL, simulate
from tests.page.conftest import FLAGS
from tests.support import START, Installation, program, wait_for, write_strain

FILES, RATE = 6, 4096


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, watched = Path(scratch), Path(scratch, "watched")
        watched.mkdir()
        simulate(folder / "strain", PAPER_FAMILIES, [100] * len(PAPER_FAMILIES), seed=1, spacing=9)
        blips = 32 + 64 * np.arange(FILES)
        night = write_strain(folder / "night.h5", 64 * FILES, blips, RATE, START + 86400, CHANNEL)
        installation = Installation(folder / "home", preload=True)
        installation.call("run", folder / "strain")
        with installation.serving("serve", "--watch", watched) as api:
            browser = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
            page = browser.new_page()
            page.goto(api.page)
            job = api.post("/jobs", json={"kind": "retrain", "recipe": "paper"}).json()["id"]
            wait_for(lambda: api.get(f"/jobs/{job}").json()["stages"][0]["done"])
            glitches = api.get("/runs/current").json()["glitches"]
            for number in range(FILES):
                path = folder / f"{number}.{'gwf' if number % 2 else 'h5'}"
                night[number * 64 * RATE : (number + 1) * 64 * RATE].write(path)
                began = time.monotonic()
                path.rename(watched / path.name)
                count = f"{glitches + number + 1:,} glitches"
                expect(page.locator(".tally").first).to_contain_text(count, timeout=60_000)
                print(f"{path.name}: {time.monotonic() - began:.1f} s")
            assert api.get(f"/jobs/{job}").json()["state"] == "running"
            browser.close()


if __name__ == "__main__":
    main()
