"""The page before there is anything to map, and the API's reference."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.page.looking import expect_scans, expect_selected, inspector, review
from tests.support import START


def test_from_an_empty_catalog_to_a_run_too_small_to_map(page, visit, empty, data):
    api = visit(empty)
    expect(page.get_by_role("heading", name="The catalog is empty")).to_be_visible()
    review(page, "empty")

    with empty.running("run", data / "strain" / "glitchy") as process:
        expect(page.get_by_role("progressbar", name="Find and draw")).to_be_attached(timeout=60_000)
        assert process.wait(400) == 0
    sheet = page.get_by_role("region", name="Glitches", exact=True)
    run = api.get("/runs/current").json()
    expect(sheet).to_contain_text(run["note"])
    expect(sheet).to_contain_text(f"{run['glitches']} glitches")

    loudest, next_loudest, *_ = sorted(
        api.get("/glitches").json()["items"], key=lambda g: -g["snr"]
    )
    sheet.get_by_alt_text("Glitch").first.click()
    expect_scans(page, loudest["id"])
    expect(inspector(page)).to_contain_text(f"{loudest['time']:.2f}"[:-1])
    page.keyboard.press("ArrowRight")
    expect_scans(page, next_loudest["id"])
    review(page, "no-map")
    page.get_by_role("button", name="Filter", exact=True).click()
    page.get_by_label("Detector", exact=True).select_option("L1")
    expect_selected(page, api.get("/glitches?ifo=L1").json()["total"])
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Diagnostics").click()
    expect(page.get_by_role("heading", name="This run has no diagnostics")).to_be_visible()


def test_triggers_alone_give_a_glitchgram_rates_and_a_table(page, visit, empty, tmp_path):
    seconds = np.arange(5, 7200, 12)
    triggers = {"time": START + seconds, "frequency": 20 + seconds % 700, "snr": 8 + seconds / 100}
    pd.DataFrame({"ifo": "K1", **triggers}).to_csv(tmp_path / "triggers.csv", index=False)
    (tmp_path / "segments.txt").write_text(f"{START} {START + 7200}\n")
    empty.call(
        "run", "--triggers", tmp_path / "triggers.csv", "--segments", tmp_path / "segments.txt"
    )
    visit(empty, f"/?start={START + 3600}")
    expect_selected(page, 300)
    expect(page.get_by_role("img", name="Glitchgram")).to_be_visible()
    page.get_by_role("group", name="Table of glitches").get_by_role("button").first.click()
    expect(inspector(page)).to_contain_text(f"{START + seconds[-1]}.000")
    expect(inspector(page)).to_contain_text("It has no scan: ")
    review(page, "triggers")
    page.get_by_role("button", name="Rates").click()
    expect(page.get_by_role("row", name="Unlabelled")).to_contain_text("300± 18")


def test_the_page_says_when_the_server_is_gone(page, visit, empty):
    api = visit(empty, "/?view=jobs")
    expect(page.get_by_role("heading", name="No jobs yet")).to_be_visible()
    page.tolerated.append("net::ERR_")
    api.process.terminate()
    expect(page.get_by_role("alert")).to_contain_text("The server is not answering")


def test_the_api_reference_works_offline(page, visit, empty):
    api = visit(empty)
    link = page.get_by_role("link", name="API").get_attribute("href")
    assert page.evaluate("performance.getEntries().every(({name}) => !name.includes('/docs'))")
    page.goto(api.page + link)
    page.get_by_text("/api/v1/health").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "ok"')
