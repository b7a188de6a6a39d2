"""Whitening, the Q-transform and the scans, against gwpy."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from gwpy.signal.qtransform import QPlane, QTiling
from gwpy.timeseries import TimeSeries

from glitchscope.scanformat import COLOUR_LIMIT, DURATIONS, ENERGIES, SCAN_SIZE
from glitchscope_worker.science.images import encode
from glitchscope_worker.science.strain.qtransform import bands, over_median, stands_out
from glitchscope_worker.science.strain.scans import Layout, draw_scans, scan_whitened
from glitchscope_worker.science.strain.series import Series
from glitchscope_worker.science.strain.tiling import (
    Plane,
    highest_frequency,
    q_values,
    working_rate,
)
from glitchscope_worker.science.strain.whitening import whiten

CPU = torch.device("cpu")
GW150914 = ("gwosc/H-H1_LOSC_4_V2-1126259446-32.hdf5", "hdf5.gwosc", 1126259462.42)
REAL = [
    GW150914,
    ("glitchy/L1-GW170814.hdf5", "hdf5", 1186741855.770),
    ("glitchy/H1-GW191109_010717.hdf5", "hdf5", 1257296850.450),
    ("glitchy/V1-GW190519_153544.hdf5", "hdf5", 1242315383.738),
    ("glitchy/H1-GW190514_065416.hdf5", "hdf5", 1241852049.113),
]


def layout(rate):
    frange = (10, highest_frequency(q_values((4, 64), 0.2)[0], rate))
    return Layout((4, 64), 0.2, frange, frange)


def spectrum_of(samples):
    return torch.fft.rfft(torch.from_numpy(np.asarray(samples, np.float32)))


def around(data, name, form, time):
    """Up to 64 s of real strain, and how far into it `time` is."""
    strain = TimeSeries.read(data / "strain" / name, format=form)
    rate = int(strain.sample_rate.value)
    first = max(0, min(round((time - 32 - strain.t0.value) * rate), len(strain) - 64 * rate))
    part = TimeSeries(strain.value[first : first + 64 * rate], sample_rate=rate)
    return part, rate, time - strain.t0.value - first / rate


def gwpy_images(whitened, q, frange, offset):
    """gwpy's scans on our pixels. A pixel of a longer window is the mean over its width."""
    plane = QPlane(q, frange, whitened.duration.value, whitened.sample_rate.value)
    gram = plane.transform(whitened.fft().value, epoch=0)
    step = 1 / (4 * 2 * SCAN_SIZE)
    window = (offset - 2 + step / 2, offset + 2)
    fine = gram.interpolate(tres=step, fres=2 * SCAN_SIZE + 1, logf=True, outseg=window)
    fine = fine.value[:, 1::2].T
    middle = fine.shape[1] // 2
    for duration in DURATIONS:
        half = round(duration / step / 2)
        yield fine[:, middle - half : middle + half].reshape(SCAN_SIZE, SCAN_SIZE, -1).mean(2)


@pytest.mark.parametrize(("rate", "seconds"), [(1024, 64), (4096, 32), (2048, 37)])
def test_tile_energies_match_gwpy(rate, seconds):
    samples = np.random.default_rng(rate).normal(size=rate * seconds)
    samples[rate * 9] += 80
    fourier = TimeSeries(samples, sample_rate=rate).fft().value
    tiling = QTiling(seconds, rate, qrange=(4, 64), frange=layout(rate).frange)
    for ours, theirs in zip(layout(rate).planes(rate), tiling, strict=True):
        assert ours.q == pytest.approx(theirs.q)
        raw = [band.raw(spectrum_of(samples)) for band in bands(ours, seconds, rate, CPU)]
        rows = [row for tiles in raw for row in tiles * over_median(tiles)]
        for row, expected in zip(rows, theirs.transform(fourier, epoch=0).energies, strict=True):
            np.testing.assert_allclose(row, expected.value, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("glitch", REAL, ids=lambda glitch: glitch[0])
def test_scans_correlate_with_gwpy(data, glitch):
    strain, rate, offset = around(data, *glitch)
    whitened = strain.whiten(2, 1, method="median")
    scans = scan_whitened(spectrum_of(whitened.value), rate, np.array([offset]), layout(rate))
    expected = gwpy_images(whitened, scans.q[0], layout(rate).frange, offset)
    for ours, theirs in zip(ENERGIES[scans.images[0]], expected, strict=True):
        shown = np.clip([ours.ravel(), theirs.ravel()], 0, COLOUR_LIMIT)
        assert np.corrcoef(shown)[0, 1] >= 0.98
        # Above the colour limit, the one or two pixels of a loud blip's peak are all that count.
        assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] >= 0.95

    search = (offset - 0.25, offset + 0.25)
    chosen = whitened.q_gram(qrange=(4, 64), frange=layout(rate).frange, search=search)
    assert scans.q[0] == pytest.approx(chosen.meta["q"])


def test_whitening_matches_gwpy(data):
    strain, rate, _ = around(data, *GW150914)
    ours = TimeSeries(torch.fft.irfft(whiten(torch.tensor(strain.value), rate, 10)), dt=strain.dt)
    theirs = strain.whiten(2, 1, method="median")
    inner = [series.bandpass(30, 1200).crop(3, 29).value for series in (ours, theirs)]
    assert np.corrcoef(inner)[0, 1] > 0.99
    assert inner[0].std() == pytest.approx(inner[1].std(), rel=0.05)


def test_float32_strain_does_not_underflow():
    noise = torch.randn(64 * 1024, generator=torch.Generator().manual_seed(0))
    whitened = torch.fft.irfft(whiten(noise * 1e-21, 1024, 10))
    assert whitened[2048:-2048].std() == pytest.approx(1, abs=0.05)


def test_rows_stay_below_nyquist():
    plane = Plane(90.5, 10, highest_frequency(90.5, 1024), 0.2)
    top = bands(plane, 32, 1024, CPU)[-1]
    assert top.first_bins[-1] + top.windows.shape[1] <= 32 * 512 + 1
    assert top.frequencies[-1] > 480


def test_bytes_keep_the_loudest_glitches():
    energy = torch.tensor([0.0, 25.5, 2000**2 / 1.39])
    np.testing.assert_allclose(ENERGIES[encode(energy)], energy, rtol=0.04)


def test_a_scan_does_not_depend_on_the_others_drawn_with_it():
    series = Series(1e9, 1024, np.random.default_rng(0).normal(size=200 * 1024))
    times = 1e9 + np.array([2.0, 70.413, 75.0, 197.9])
    together = np.concatenate([s.images for s in draw_scans(series, times, layout(1024), CPU)])
    for time, expected in zip(times, together, strict=True):
        (alone,) = draw_scans(series, np.array([time]), layout(1024), CPU)
        assert np.abs(alone.images[0].astype(int) - expected).max() <= 1


def test_a_band_that_wraps_has_some_of_the_tiles_of_a_full_one():
    plane, spectrum = layout(1024).planes(1024)[1], torch.fft.rfft(torch.randn(32 * 1024))
    full = bands(plane, 32, 1024, CPU)[-1]
    thin = replace(full, tiles=full.tiles // 8)
    torch.testing.assert_close(thin.raw(spectrum), full.raw(spectrum)[:, ::8], rtol=1e-3, atol=1e-7)


def test_strain_is_decimated_without_changing_its_scans():
    samples = np.random.default_rng(0).normal(size=32 * 4096)
    samples[15 * 4096] += 60
    narrow = Layout((4, 64), 0.2, (10, 250), (10, 250))
    assert working_rate(narrow.planes(4096), 4096) == 1024
    (decimated,) = draw_scans(Series(0, 4096, samples), np.array([15.01]), narrow, CPU)
    full = scan_whitened(whiten(torch.tensor(samples), 4096, 10), 4096, np.array([15.01]), narrow)
    assert np.abs(decimated.images.astype(int) - full.images).max() <= 1


def test_a_scan_follows_its_time_between_samples():
    impulse = np.random.default_rng(0).normal(size=32 * 256)
    impulse[16 * 256] = 1e4
    shifts = np.array([0, 0.4, 1])  # in pixels of the shortest window, each 0.57 samples
    scans = scan_whitened(spectrum_of(impulse), 256, 16 + shifts * 0.5 / SCAN_SIZE, layout(256))
    energy = ENERGIES[scans.images[:, 0]].sum(1)
    np.testing.assert_allclose(energy @ np.arange(224) / energy.sum(1), 111.5 - shifts, atol=0.1)


@pytest.mark.parametrize("tiles", [1, 2, 8, 9, 4096])
def test_counting_passes_over_no_row_that_stands_out(tiles):
    rows = np.random.default_rng(tiles).exponential(size=(2000, tiles)).astype(np.float32)
    ratios = rows.max(1) / np.median(rows, 1)
    for times in np.quantile(ratios, [0.1, 0.5, 0.9]):
        kept = stands_out(torch.from_numpy(rows), float(times)).numpy()
        assert kept[ratios > times * 1.0001].all()
        assert tiles < 4096 or not kept[ratios < times * 0.99].any()
