"""The search and the scans, on one thread, since a run gives each core a stretch of its own."""

import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from gwpy.timeseries import TimeSeries
from numpy.typing import NDArray
from scipy import signal

from benchmarks.speed.run import simulate_o3gk
from benchmarks.speed.timing import Bench, Row, duration, versus
from glitchscope.scanformat import DURATIONS
from glitchscope_worker.science.strain.scans import Layout, draw_scans, scan_whitened
from glitchscope_worker.science.strain.search import Search, find_triggers
from glitchscope_worker.science.strain.series import Series
from glitchscope_worker.science.strain.survey import survey
from glitchscope_worker.science.strain.tiling import highest_frequency, q_values
from glitchscope_worker.science.strain.whitening import whiten
from glitchscope_worker.simulation.waveforms import RATE

CPU = torch.device("cpu")
QRANGE = (4, 64)
BAND = (10, 1291)  # all that gwpy allows at 4096 Hz
LAYOUT = Layout(QRANGE, 0.2, BAND, BAND)
PEER_SAMPLE = 10  # the peers do each glitch and chunk on its own, so a few give their rate


@cache
def _strain(bench: Bench) -> tuple[Series, NDArray[np.float64], NDArray[np.float64]]:
    """Return strain, the times of its glitches, and those of them that the peers get."""
    folder = bench.scratch / "one-file"
    simulate_o3gk(folder, bench.size(145, least=20))
    strain = TimeSeries.read(min(folder.glob("*.h5")))
    series = Series(strain.t0.value, RATE, strain.value)
    times = pd.read_csv(folder / "truth.csv").time.to_numpy()
    times = times[times < series.end]
    return series, times, times[times > series.start + 33][: bench.size(PEER_SAMPLE, least=2)]


def _around(series: Series, centre: float) -> Series:
    first = round(centre - series.start - 32) * RATE
    return series.cut(first, first + 64 * RATE)


def _gwpy_whitened(series: Series, centre: float) -> TimeSeries:
    part = _around(series, centre)
    return TimeSeries(part.samples, t0=part.start, sample_rate=RATE).whiten(2, 1, method="median")


def search(bench: Bench) -> Iterator[Row]:
    series, _, sample = _strain(bench)
    span = (series.start + 2, series.end - 2, series.start)
    wanted = Search(QRANGE, BAND, 0.2, 7.5, 0.1)
    ours = bench.best(lambda: find_triggers(series, *span, wanted, CPU)) / series.duration * 60
    theirs = bench.best(
        lambda: [_gwpy_whitened(series, t).q_gram(qrange=QRANGE, frange=BAND) for t in sample]
    )
    work = "Trigger search of a 64 s chunk, one thread"
    yield versus(work, ours, "gwpy `whiten` + `q_gram`", theirs / len(sample), 4)


def scans(bench: Bench) -> Iterator[Row]:
    series, times, sample = _strain(bench)

    def gwpy_scans() -> None:
        for t in sample:
            options = {"search": (t - 0.25, t + 0.25), "outseg": (t - 2, t + 2), "logf": True}
            scan = _gwpy_whitened(series, t).q_transform(
                qrange=QRANGE, frange=BAND, tres=0.002, fres=224, whiten=False, **options
            )
            for seconds in DURATIONS[:-1]:
                scan.crop(t - seconds / 2, t + seconds / 2)

    ours = bench.best(lambda: list(draw_scans(series, times, LAYOUT, CPU))) / len(times)
    work = "Four scans of a glitch, whitening included, one thread"
    yield versus(work, ours, "gwpy `q_transform`", bench.best(gwpy_scans) / len(sample), 50)


def whitened(bench: Bench) -> Iterator[Row]:
    """Both sides get the same 8 s around each glitch, and choose a plane for each."""
    series, _, sample = _strain(bench)
    excerpts = []
    for t in sample:
        part = _around(series, t)
        first = round((t - 4 - part.start) * RATE)
        data = torch.fft.irfft(whiten(torch.tensor(part.samples), RATE, BAND[0]))
        excerpts.append(data[first : first + 8 * RATE])
    batch = torch.stack(excerpts)
    middles, each = np.full(len(batch), 4.0), np.arange(len(batch))
    ours = bench.best(lambda: scan_whitened(torch.fft.rfft(batch), RATE, middles, LAYOUT, each))
    ours /= len(batch)
    work = "Four scans of a glitch, from whitened data, one thread"
    if bench.ml4gw is None:
        yield Row(work, duration(ours), "ml4gw `QScan`: not run, for want of `--ml4gw`", "5x")
        return
    file = bench.scratch / "whitened.npy"
    np.save(file, batch.numpy())
    clock = "process_time" if bench.cpu_time else "perf_counter"
    command = [bench.ml4gw, Path(__file__).with_name("ml4gw_peer.py"), file, clock]
    peer = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True)
    yield versus(work, ours, "ml4gw `QScan`", float(peer.stdout), 5)


def rates(bench: Bench) -> Iterator[Row]:
    series, _, _ = _strain(bench)
    series = series.cut(0, 1024 * RATE)
    fast = signal.resample(series.samples, 4 * len(series.samples))
    fast += np.random.default_rng(0).normal(0, 2e-20, len(fast))  # fills the band above 2048 Hz
    for data in (series, Series(series.start, 4 * RATE, fast)):
        seconds = bench.best(lambda data=data: _survey(data), 2) / data.duration * 3600
        work = f"Search and scans of an hour at {data.rate} Hz, default settings, one thread"
        yield Row(work, duration(seconds))


def _survey(series: Series) -> None:
    band = (10, min(2048, highest_frequency(q_values(QRANGE, 0.2)[0], series.rate)))
    wanted = Search((4, 128), (10, 2048), 0.2, 7.5, 0.1, group_fragments=True)
    for part, triggers in survey(series, series.start, series.end, series.start, wanted, CPU)[1]:
        list(draw_scans(part, triggers["time"], Layout(QRANGE, 0.2, band, band), CPU))
