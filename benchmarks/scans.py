"""The search and the scans beside gwpy, on the same strain and one thread.

python -m benchmarks.scans
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import torch
from gwpy.timeseries import TimeSeries

from glitchscope.scanformat import DURATIONS
from glitchscope_worker.science.strain.scans import Layout, draw_scans
from glitchscope_worker.science.strain.search import Search, find_triggers
from glitchscope_worker.science.strain.series import Series
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from glitchscope_worker.simulation.waveforms import RATE

BAND = (10, 1291)  # all that gwpy allows at 4096 Hz
PEER_SAMPLE = 10  # gwpy does each glitch and chunk on its own, so a few give its rate


def seconds_for(work: Callable[[], object]) -> float:
    """Return the better of two timings; the first also fills caches."""
    timings = []
    for _ in range(2):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def main() -> None:
    torch.set_num_threads(1)
    cpu = torch.device("cpu")
    with tempfile.TemporaryDirectory() as folder:
        # One glitch in 14 s is the paper's rate.
        simulate(Path(folder), PAPER_FAMILIES, [14] * 8, seed=3, spacing=14)
        strain = TimeSeries.read(min(Path(folder).glob("*.h5"))).astype("float64")
        times = pd.read_csv(Path(folder) / "truth.csv").time.to_numpy()
    series = Series(strain.t0.value, RATE, strain.value)
    times = times[times < series.end]
    sample = times[times > series.start + 32][:PEER_SAMPLE]

    def whitened(centre: float) -> TimeSeries:
        return strain.crop(round(centre) - 32, round(centre) + 32).whiten(2, 1, method="median")

    def gwpy_scans() -> None:
        for t in sample:
            options = {"search": (t - 0.25, t + 0.25), "outseg": (t - 2, t + 2), "logf": True}
            scan = whitened(t).q_transform(
                frange=BAND, tres=0.002, fres=224, whiten=False, **options
            )
            for duration in DURATIONS[:-1]:
                scan.crop(t - duration / 2, t + duration / 2)

    layout = Layout((4, 64), 0.2, BAND, BAND)
    search = Search((4, 64), BAND, 0.2, 7.5, 0.1)
    span = (series.start + 2, series.end - 2, series.start)
    rows = {
        "four scans of a glitch": (
            seconds_for(lambda: list(draw_scans(series, times, layout, cpu))) / len(times),
            seconds_for(gwpy_scans) / PEER_SAMPLE,
        ),
        "search of a 64 s chunk": (
            seconds_for(lambda: find_triggers(series, *span, search, cpu)) / series.duration * 60,
            seconds_for(lambda: [whitened(t).q_gram(frange=BAND) for t in sample]) / PEER_SAMPLE,
        ),
    }
    for name, (ours, theirs) in rows.items():
        print(f"{name}: {ours * 1e3:.1f} ms, gwpy {theirs * 1e3:.0f} ms, {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
