"""The trigger search: inject a signal and recover it."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from glitchscope_worker.science.strain.grouping import group
from glitchscope_worker.science.strain.search import TRIGGER, Search, find_triggers, merge
from glitchscope_worker.science.strain.series import Series, chunks
from glitchscope_worker.science.strain.survey import survey

CPU = torch.device("cpu")
START, RATE = 1270281618.0, 1024
SEARCH = Search((4, 128), (10, 2048), 0.2, 7.5, 0.1, group_fragments=True)


def strain(seconds, *bursts, seed=0):
    """White noise with sine-Gaussians, each given as (seconds in, frequency, Q, SNR)."""
    samples = np.random.default_rng(seed).normal(size=seconds * RATE)
    for centre, frequency, q, snr in bursts:
        t = np.arange(len(samples)) / RATE - centre
        wave = np.exp(-((2 * np.pi * frequency * t / q) ** 2)) * np.cos(2 * np.pi * frequency * t)
        samples += snr * wave / np.linalg.norm(wave)
    return Series(START, RATE, samples * 1e-21)


def found(series, start=None, end=None):
    intervals, parts = survey(series, start or START, end or series.end, START, SEARCH, CPU)
    return intervals, np.concatenate([np.empty(0, TRIGGER), *(part[1] for part in parts)])


def triggers(*rows):
    """From (time, half its length, frequency, SNR)."""
    return np.array([(t, f, 6, snr, t - half, t + half) for t, half, f, snr in rows], TRIGGER)


@pytest.mark.parametrize("seed", range(6))
def test_recovers_a_sine_gaussian(seed):
    rng = np.random.default_rng(seed)
    centre, frequency, q, snr = rng.uniform([4, 40, 6, 20], [96, 250, 60, 100])
    (trigger,) = found(strain(100, (centre, frequency, q, snr), seed=seed))[1]
    assert trigger["time"] - START == pytest.approx(centre, abs=0.2 * q / frequency)
    assert trigger["frequency"] == pytest.approx(frequency, rel=2 / q)
    assert trigger["snr"] == pytest.approx(snr, rel=0.25)


def test_the_sketch_misses_nothing_that_a_search_of_every_row_finds(monkeypatch):
    rng = np.random.default_rng(0)
    # One marginal burst to a chunk, so that no other draws the search to its rows.
    bursts = [(30 + 60 * n, *rng.uniform([100, 5, 7], [320, 100, 9.5])) for n in range(16)]
    series = strain(964, *bursts)
    sketched = found(series)[1]
    monkeypatch.setattr("glitchscope_worker.science.strain.search.SKETCH_MARGIN", 0)
    assert len(sketched) >= 6
    np.testing.assert_allclose(sketched.tolist(), found(series)[1].tolist(), rtol=0, atol=1e-4)


def test_noise_alone_gives_nothing():
    assert not len(found(strain(600))[1])


def test_a_very_loud_glitch_is_one_trigger():
    (trigger,) = found(strain(32, (15.3, 90, 5, 5000)))[1]
    assert trigger["time"] - START == pytest.approx(15.3, abs=0.01)


@pytest.mark.parametrize("cut", [61.9, 62.0, 62.1])
def test_a_glitch_on_a_cut_is_found_once(cut):
    series = strain(200, (62, 100, 20, 30), (62.3, 100, 6, 15))
    halves = [found(series, START, START + cut)[1], found(series, START + cut)[1]]
    assert np.concatenate(halves).tolist() == found(series)[1].tolist()
    assert sum(map(len, halves)) == 1


def test_every_second_is_accounted_for():
    series = strain(200, (20, 100, 8, 20), (150, 100, 8, 20))
    series.samples[50 * RATE] = np.nan
    series.samples[70 * RATE : 100 * RATE] = 0
    intervals, glitches = found(series)
    np.testing.assert_allclose(glitches["time"] - START, [20, 150], atol=0.01)
    assert [(round(i.start - START), i.reason) for i in intervals] == [
        (0, "edge of the data"),
        (2, None),
        (48, "edge of the data"),
        (50, "no data (NaN)"),
        (50, "shorter than 32 s"),
        (70, "all zero"),
        (100, "edge of the data"),
        (102, None),
        (198, "edge of the data"),
    ]
    assert sum(i.end - i.start for i in intervals) == pytest.approx(200)


def test_a_band_above_nyquist_is_cut():
    series = strain(40, (20, 430, 60, 25))
    (trigger,) = find_triggers(series, START + 2, START + 38, START, SEARCH, CPU)
    assert trigger["frequency"] == pytest.approx(430, rel=0.02)


@given(st.integers(32 * 8, 400 * 8), st.floats(-500, 0), st.sampled_from([4, 8]))
def test_chunks_cover_the_data_once_and_clear_of_their_edges(samples, origin, overlap):
    series = Series(1000.0, 8, np.zeros(samples))
    start, end = series.start + 2, series.end - 2
    parts = list(chunks(series, start, end, overlap, 1000 + origin))
    assert (parts[0].start, parts[-1].end) == pytest.approx((start, end))
    assert all(a.end == b.start for a, b in pairwise(parts))
    for part in parts:
        assert part.series.duration == min(64, samples // 8)
        assert part.series.start + 1.9 <= part.start
        assert part.end <= part.series.end - 1.9


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(0, 0.5), st.just(50), st.floats(6, 99))))
def test_merging_leaves_gaps_and_keeps_the_loudest(rows):
    tiles = triggers(*rows)
    merged = merge(tiles, 0.1)
    assert (merged["start"][1:] - merged["end"][:-1] > 0.1).all()
    for tile in tiles:
        (owner,) = merged[(merged["start"] <= tile["start"]) & (merged["end"] >= tile["end"])]
        assert owner["snr"] >= tile["snr"]


@pytest.mark.parametrize(
    ("rows", "times"),
    [
        ([(0, 0.02, 150, 12), (0.4, 0.02, 170, 20), (0.9, 0.02, 140, 9)], [0.4]),  # a run of blips
        ([(-2.2, 0.3, 30, 9), (0, 0.8, 32, 30), (2.2, 0.3, 31, 10)], [0]),  # arches
        ([(0, 0.02, 150, 20), (1.5, 0.02, 150, 19)], [0, 1.5]),  # two blips
        ([(0, 0.4, 20, 30), (1.2, 0.02, 400, 9)], [0, 1.2]),  # unrelated bands
        ([(3 * n, 1.2, 25, 50 + n) for n in range(5)], [0, 3, 6, 9, 12]),  # steady scattering
    ],
)
def test_fragments_join_their_glitch_and_others_do_not(rows, times):
    assert group(triggers(*rows))["time"].tolist() == times
