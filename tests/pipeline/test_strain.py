"""`glitchscope run` on strain: real files, Omicron's own triggers, and awkward layouts."""

import io

import h5py
import numpy as np
import pandas as pd
import pytest
from gwpy.timeseries import TimeSeries
from PIL import Image

from glitchscope_worker.readers.strain import inspect_strain
from glitchscope_worker.readers.timeline import plan_stretches
from tests.support import START, write_strain


def test_finds_the_loudest_tile_of_every_real_file(empty, data):
    summary = empty.call("run", data / "strain" / "glitchy").stdout
    assert "There is no map, because training needs at least 50 glitches" in summary
    empty.call("run", data / "strain" / "gwosc")
    catalog = empty.export()
    with empty.serving() as api:
        for row in pd.read_csv(data / "strain" / "loudest.csv").itertuples():
            ifo = row.file.split("/")[1].removeprefix("H-").removeprefix("L-")[:2]
            # Tiles of high Q and low frequency are themselves a tenth of a second apart.
            near = (catalog.time - row.time).abs() < max(0.05, 0.08 * row.q / row.frequency)
            (found,) = catalog[near & (catalog.ifo == ifo)].itertuples()
            assert found.frequency == pytest.approx(row.frequency, rel=0.25)
            if found.q <= 64:  # the reference's range; a higher Q can do better
                assert found.snr == pytest.approx(row.snr, rel=0.25)
            png = api.get(f"/glitches/{found.id}/qscan.png", params={"duration": 4, "limit": 1e3})
            levels = np.asarray(Image.open(io.BytesIO(png.content)))
            assert levels[:, 108:116].max() >= 0.8 * levels.max() > 0


def test_hdf5_and_frames_hold_the_same_strain(data):
    name = data / "strain" / "gwosc" / "H-H1_LOSC_4_V2-1126259446-32"
    expected = TimeSeries.read(f"{name}.hdf5", format="hdf5.gwosc")
    for suffix in (".hdf5", ".gwf"):
        (file,) = inspect_strain(name.with_suffix(suffix), ["H1:LOSC-STRAIN"])
        assert (file.ifo, file.rate, file.start, file.end) == ("H1", 4096, *expected.span)
        np.testing.assert_array_equal(file.read(4099, 9001), expected.value[4099:9001])


def test_agrees_with_omicron(empty, data):
    folder = data / "triggers" / "omicron-with-strain"
    settings = "--q-min 3.3166 --q-max 108 --f-min 32 --snr-threshold 6 --merge-window 0.5"
    summary = empty.call("run", folder, *settings.split(), "--no-group-fragments").stdout
    assert summary.count("holds no strain") == 5
    tables = []
    for path in folder.glob("*.h5"):
        with h5py.File(path) as file:
            tables.append(file["triggers"][:])
    omicron, ours = np.sort(np.concatenate(tables), order="time"), empty.export()
    assert len(ours) == len(omicron) == 29
    np.testing.assert_allclose(ours.time, omicron["time"], rtol=0, atol=0.1)
    np.testing.assert_allclose(ours.snr[:14], omicron["snr"][:14], rtol=0.1)
    np.testing.assert_allclose(ours.snr[14:], omicron["snr"][14:], rtol=0.4)


def test_cut_files_give_the_same_glitches_and_keep_their_ids(empty, tmp_path):
    times = [30.413, 100, 1920, 1990]  # on a cut between files, and between stretches of work
    whole = write_strain(tmp_path / "whole.h5", 2048, times)
    (tmp_path / "cut").mkdir()
    for start, end in [(0, 100), (100, 900), (850, 2048), (1000, 1100)]:
        whole.crop(START + start, START + end).write(tmp_path / "cut" / f"{start}.hdf5")
    empty.call("run", tmp_path / "whole.h5")
    expected = empty.export()
    np.testing.assert_allclose(expected.time - START, times, atol=0.005)
    empty.call("run", tmp_path / "cut")
    pd.testing.assert_frame_equal(empty.export().drop(columns="run"), expected.drop(columns="run"))


def test_gaps_rates_and_a_bad_file(empty, tmp_path):
    folder = tmp_path / "strain"
    folder.mkdir()
    write_strain(folder / "low.h5", 200, [20, 150], gap=(70, 100))
    write_strain(folder / "high.gwf", 40, [21], rate=16384, channel="L1:TEST-STRAIN")
    (folder / "broken.hdf5").write_bytes(b"not HDF5")
    summary = empty.call("run", folder).stdout
    assert "3 glitches in 198 s of strain (K1, L1)" in summary
    assert "30 s no data (NaN)" in summary
    assert "broken.hdf5 cannot be read" in summary

    with empty.serving() as api:

        def ask(seconds, **more):
            return api.get("/glitches", params={"gps": START + seconds, **more}).json()

        assert (ask(50)["coverage"], ask(50)["items"]) == ("analysed", [])
        assert (ask(80)["coverage"], ask(80)["coverage_reason"]) == ("no_data", "no data (NaN)")
        assert ask(50, ifo="L1")["coverage"] == ask(5000)["coverage"] == "no_data"
        low, high = (
            api.get(f"/glitches/{item['id']}").json() for item in ask(20, window=2)["items"]
        )
        assert low["frequency_axis"] == high["frequency_axis"] == [10, 2048]
        assert (round(low["blank_above"]), high["blank_above"]) == (323, 2048)
        assert api.post("/jobs", json={"kind": "retrain"}).status_code == 409


def test_overlapping_channels_cover_each_second_once(tmp_path):
    write_strain(tmp_path / "a.h5", 200, [])
    write_strain(tmp_path / "b.h5", 50, [], rate=2048, start=START + 60, channel="K1:OTHER")
    files = [file for path in sorted(tmp_path.iterdir()) for file in inspect_strain(path, [])]
    plan = [(s.start - START, s.end - START, s.files[0].rate) for s in plan_stretches(files)]
    assert plan == [(0, 60, 1024), (60, 110, 2048), (110, 200, 1024)]
