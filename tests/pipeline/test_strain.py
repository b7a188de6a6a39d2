"""`glitchscope run` on strain: real files, Omicron's own triggers, and awkward layouts."""

import io
import multiprocessing

import h5py
import numpy as np
import pandas as pd
import pytest
from gwpy.io.cache import write_cache
from gwpy.timeseries import TimeSeries, TimeSeriesDict
from PIL import Image

from glitchscope.errors import UserError
from glitchscope_worker.readers import frames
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


def test_cut_files_give_the_same_glitches_and_keep_their_ids(lab, tmp_path):
    times = [30.413, 100, 1920, 1990]  # on a cut between files, and between stretches of work
    whole = write_strain(tmp_path / "whole.h5", 2048, times)
    (tmp_path / "cut").mkdir()
    for start, end in [(0, 100), (100, 900), (850, 2048), (1000, 1100)]:
        whole.crop(START + start, START + end).write(tmp_path / "cut" / f"{start}.hdf5")
    lab.run(tmp_path / "whole.h5")
    expected = lab.glitches().drop(columns=["id", "dataset_id", "shard_id"])
    np.testing.assert_allclose(expected.time - START, times, atol=0.005)
    assert lab.run(tmp_path / "cut").outcome == "new"
    pd.testing.assert_frame_equal(lab.glitches()[expected.columns], expected)


def test_one_nan_sample_30_s_from_a_glitch(lab, tmp_path):
    series = write_strain(tmp_path / "clean.h5", 128, [40, 100])
    series.value[70 * 1024] = np.nan
    series.write(tmp_path / "nan.h5")
    lab.run(tmp_path / "nan.h5")
    assert lab.times() == [40, 100]
    assert lab.glitches().snr.between(20, 30).all()
    assert (70, 70 + 1 / 1024, "no data (NaN)") in lab.coverage()


def test_all_zero_strain(lab, tmp_path):
    series = write_strain(tmp_path / "clean.h5", 128, [20])
    series.value[50 * 1024 :] = 0
    series.write(tmp_path / "half.h5")
    lab.run(tmp_path / "half.h5")
    assert (lab.times(), lab.coverage()[-1]) == ([20], (50, 128, "all zero"))
    (series * 0).write(tmp_path / "zero.h5")
    with pytest.raises(UserError, match="Nothing could be analysed: 128 s all zero"):
        lab.run(tmp_path / "zero.h5")


def test_float32_near_1e_21_gives_what_float64_does(lab, tmp_path):
    write_strain(tmp_path / "double.h5", 64, [30]).astype("f4").write(tmp_path / "single.h5")
    lab.run(tmp_path / "double.h5")
    (expected,) = lab.glitches().itertuples()
    lab.run(tmp_path / "single.h5")
    (found,) = lab.glitches().itertuples()
    assert (found.time, found.dataset_id) == (expected.time, 2)
    assert found.snr == pytest.approx(expected.snr, rel=1e-4)


def test_a_band_above_nyquist_is_cut_and_recorded(lab, tmp_path):
    write_strain(tmp_path / "a.h5", 64, [30])
    lab.run(tmp_path / "a.h5", f_max=8192)
    assert (lab.times(), round(lab.table("SELECT f_max FROM dataset").f_max[0])) == ([30], 323)


def test_a_very_loud_glitch_is_one_trigger_and_hides_no_other(lab, tmp_path):
    blip = write_strain(tmp_path / "a.h5", 64, [30]) - write_strain(tmp_path / "b.h5", 64, [])
    series = write_strain(tmp_path / "c.h5", 64, [45])
    series.value[:] += 100 * blip.value
    series.write(tmp_path / "loud.h5")
    lab.run(tmp_path / "loud.h5")
    assert lab.times() == [30, 45]
    assert lab.glitches().snr.tolist() == pytest.approx([2500, 25], rel=0.25)


def test_real_files_of_one_second_are_declined_for_their_length(lab, data):
    for path in (data / "strain" / "multichannel").iterdir():
        with pytest.raises(UserError, match="choose with --channel: H1:LDAS-STRAIN, L1:"):
            lab.run(path)
        with pytest.raises(UserError, match="only 1 s of strain in a row"):
            lab.run(path, channels=["V1:h_16384Hz"])


def test_frames_from_a_cache_or_an_ffl_and_their_injections(lab, tmp_path):
    whole = write_strain(tmp_path / "a.h5", 64, [20.5, 32], channel="K1:GWOSC-4KHZ_R1_STRAIN")
    mask = np.where(np.arange(64) == 20, 0b10110, 0b10111).astype("i4")
    name = "K1:GWOSC-4KHZ_R1_INJMASK"
    mask = TimeSeries(mask, t0=START, sample_rate=1, name=name, channel=name)
    paths = [tmp_path / f"K-K1_TEST-{START + start}-32.gwf" for start in (0, 32)]
    for path, start in zip(paths, (START, START + 32), strict=True):
        parts = {part.name: part.crop(start, start + 32) for part in (whole, mask)}
        TimeSeriesDict(parts).write(path)
    for name, form in (("a.lcf", "lal"), ("a.ffl", "ffl")):
        write_cache(
            [*map(str, paths), f"/gone/K-K1_TEST-{START}-1.gwf"], tmp_path / name, format=form
        )
        report = lab.run(tmp_path / name)
        assert (report.strain[0].files, report.skipped[0].path[:6]) == (2, "/gone/")
        assert (lab.times(), lab.glitches().injection.tolist()) == ([20.5, 32], [1, 0])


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


def test_a_crash_of_the_frame_process_costs_one_read(tmp_path):
    path = tmp_path / f"K-K1_TEST-{START}-4.gwf"
    write_strain(path, 4, [])
    assert frames.channel_names(path) == ["K1:TEST-STRAIN"]
    for child in multiprocessing.active_children():
        if child.name == frames.PROCESS_NAME:
            child.kill()
    with pytest.raises(OSError, match="cut short or damaged"):
        frames.channel_names(path)
    assert frames.spans(path, "K1:TEST-STRAIN") == [(START, 4, 1 / 1024)]
