"""Looking up times, against the same questions put to the exported table with pandas."""

import io

import numpy as np
import pytest
from PIL import Image

from benchmarks.synthetic import GAP_SECONDS, LOCK_SECONDS, START
from tests.service.made_up import serving_made_up
from tests.support import write_strain


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def api(request, tmp_path_factory):
    with serving_made_up(request, tmp_path_factory.mktemp("lookup")) as client:
        client.post("/labels", json={"ids": list(range(1, 3000, 3)), "family": "散乱光"})
        client.table = client.installation.export()
        yield client


def test_a_time_comes_back_in_every_form_with_signed_offsets(api):
    answer = api.get("/glitches", params={"gps": "2020/04/07 18:00:00 JST", "window": 60}).json()
    assert (answer["gps"], answer["utc"]) == (START + 3600, "2020-04-07T09:00:00.000Z")
    assert answer["detectors"][0]["local_time"] == "2020-04-07T18:00:00.000+09:00"
    offsets = sorted((t for t in api.table.time - START - 3600 if abs(t) <= 60), key=abs)
    assert min(offsets) < 0 < max(offsets)
    assert [item["offset"] for item in answer["items"]] == pytest.approx(offsets, abs=1e-5)


def test_the_rate_counts_only_analysed_time(api):
    gps = START + LOCK_SECONDS - 100
    answer = api.get("/glitches", params={"gps": gps, "window": 2}).json()
    rate = ((api.table.time - gps).abs() <= 1800).sum() / (3600 - GAP_SECONDS)
    assert answer["detectors"][0]["analysed_seconds"] == 3600 - GAP_SECONDS
    assert answer["rate_per_hour"] == pytest.approx(3600 * rate, rel=1e-3)
    assert answer["chance"] == pytest.approx(1 - np.exp(-4 * rate), rel=1e-3)
    gap = api.get("/glitches", params={"gps": gps + 200}).json()
    assert (gap["coverage"], gap["items"], gap["chance"]) == ("no_data", [], 0)
    never = api.get("/glitches", params={"gps": 1e9}).json()
    assert (never["coverage"], never["rate_per_hour"], never["chance"]) == ("no_data", None, None)


def test_the_chance_is_how_often_a_random_time_has_a_glitch(api):
    times = np.random.default_rng(0).uniform(START, START + 45_000, 10_000)
    answers = api.post("/glitches/lookup", json={"times": times.tolist(), "window": 3}).json()
    answers = answers["items"]
    peaks = api.table.time.to_numpy()
    counts = np.searchsorted(peaks, times + 3) - np.searchsorted(peaks, times - 3)
    assert [len(answer["items"]) for answer in answers] == counts.tolist()
    assert np.mean([a["chance"] for a in answers]) == pytest.approx(np.mean(counts > 0), abs=0.02)
    assert answers[7] == api.get("/glitches", params={"gps": times[7], "window": 3}).json()


def test_filters_and_pages_agree_with_the_table(api):
    table, rng = api.table, np.random.default_rng(1)
    big = table.cluster.value_counts().index[:2].tolist()
    filters = [
        (
            {"start": START + 5000, "end": "2020-04-07 16:00"},
            table.time.between(START + 5000, START + 28800),
        ),
        ({"snr_min": 8, "snr_max": 30}, table.snr.between(8, 30)),
        ({"frequency_min": 100, "frequency_max": 200}, table.frequency.between(100, 200)),
        ({"cluster": big}, table.cluster.isin(big)),
        ({"family": "散乱光"}, table.label.notna()),
        ({"ifo": "k1", "run": 1}, table.ifo == "K1"),
    ]
    for _ in range(12):
        chosen = [pair for pair in filters if rng.random() < 0.5] or filters
        query = {key: value for parameters, _ in chosen for key, value in parameters.items()}
        expected = table[np.all([mask for _, mask in chosen], axis=0)]
        page = api.get("/glitches", params={**query, "offset": 20, "limit": 30}).json()
        assert page["total"] == len(expected)
        assert [item["id"] for item in page["items"]] == expected.id[20:50].tolist()
        near = api.get("/glitches", params={**query, "gps": START + 9000, "window": 4000}).json()
        assert near["total"] == ((expected.time - START - 9000).abs() <= 4000).sum()
    assert api.get("/glitches?unlabelled=true&limit=1").json()["total"] == 2000
    assert api.get("/glitches?unlabelled=true&family=散乱光&limit=1").json()["total"] == 3000
    assert api.get("/glitches?ifo=H1").json()["total"] == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"times": [START, "07/04/2020"]}, "Time 2 of 2"),
        ({"times": [START] * 10_001}, "10000"),
        ({"times": [START] * 100, "window": 1e6}, "Narrow the window"),
        ({"times": [START], "start": START + 1, "end": START}, "before the start"),
    ],
)
def test_a_bad_batch_is_refused_with_its_cause(api, body, cause):
    answer = api.post("/glitches/lookup", json=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_a_scan_is_drawn_at_any_time_with_strain(empty, tmp_path):
    write_strain(tmp_path / "strain.h5", 200, [50], gap=(150, 160))
    empty.call("run", tmp_path / "strain.h5")
    with empty.serving() as api:

        def pixels(path, **query):
            content = api.get(path, params=query).raise_for_status().content
            return np.asarray(Image.open(io.BytesIO(content)), int)

        detail = api.get("/glitches/1").json()
        assert detail["has_strain"]
        drawn = pixels("/scans/qscan.png", gps=detail["glitch"]["time"])
        assert np.corrcoef(drawn.ravel(), pixels("/glitches/1/qscan.png").ravel())[0, 1] > 0.999
        assert (
            (pixels("/scans/qscan.png", gps=START + 100.5) == 255).sum() == 0 < (drawn == 255).sum()
        )

        scan = api.get("/scans", params={"gps": START + 49.5}).json()
        series = np.array(scan["series"])
        peak = scan["series_start"] + np.abs(series).argmax() / scan["series_rate"]
        assert peak == pytest.approx(0.5, abs=0.01)
        assert series[: scan["series_rate"]].std() == pytest.approx(1, abs=0.1)

        assert api.get("/scans", params={"gps": START + 0.5}).is_success
        assert "NaN" in api.get("/scans", params={"gps": START + 155}).json()["detail"]
        assert api.get("/scans", params={"gps": START + 999}).status_code == 404
        (tmp_path / "strain.h5").unlink()
        assert "no longer there" in api.get("/scans", params={"gps": START + 9}).json()["detail"]
        assert len(api.get("/jobs").json()["items"]) == 1
