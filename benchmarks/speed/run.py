"""The commands, as users run them."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.recovery import COMMAND, environment, score
from benchmarks.speed.timing import PAPER_GLITCHES, Bench, Row, duration
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import LOCK_SECONDS, MARGIN_SECONDS, simulate

PAPER_SECONDS = 178 * 3600
FLAT = 1.1  # ten times the glitches may cost this much more each


def simulate_o3gk(folder: Path, glitches: int) -> None:
    """Write float64 strain with the paper's rate and mix of glitches."""
    shares = np.array([family.share for family in PAPER_FAMILIES])
    counts = np.round(glitches * shares / shares.sum()).astype(int).tolist()
    spacing = PAPER_SECONDS / PAPER_GLITCHES * (1 - 2 * MARGIN_SECONDS / LOCK_SECONDS)
    simulate(folder, PAPER_FAMILIES, counts, 11, spacing, dtype=np.float64)


@dataclass(frozen=True)
class _Run:
    glitches: int
    seconds: float
    memory: float  # GB
    strain: float  # GB
    scores: dict[str, float]


def _run(bench: Bench, glitches: int) -> _Run:
    folder = bench.scratch / f"run-{glitches}"
    strain, env = folder / "strain", environment(folder / "home")
    simulate_o3gk(strain, glitches)
    os.sync()  # or writing the strain to disk would be timed with the run
    began, peak = bench.now(), 0
    with psutil.Popen([COMMAND, "run", strain], env=env, stdout=sys.stderr) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                # Resident memory that no file backs. Pages shared by a fork count in each.
                memory = [p.memory_info() for p in (process, *process.children(recursive=True))]
                peak = max(peak, sum(m.rss - getattr(m, "shared", 0) for m in memory))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "glitchscope run")
    seconds = bench.now() - began
    subprocess.run([COMMAND, "export", "-o", folder / "found.csv"], env=env, check=True)
    scores = score(pd.read_csv(strain / "truth.csv"), pd.read_csv(folder / "found.csv"))
    size = sum(file.stat().st_size for file in strain.iterdir())
    shutil.rmtree(folder)
    return _Run(glitches, seconds, peak / 1e9, size / 1e9, scores)


def whole_run(bench: Bench) -> Iterator[Row]:
    """The paper's whole analysis, and a tenth of it for the growth."""
    small, large = (_run(bench, bench.size(n, least=100)) for n in (4500, PAPER_GLITCHES))
    hours = large.glitches / PAPER_GLITCHES * PAPER_SECONDS / 3600
    yield Row(
        f"`glitchscope run` on {hours:.0f} h with {large.glitches:,} glitches",
        f"{duration(large.seconds)}, {large.memory:.1f} GB of memory, {large.strain:.0f} GB read; "
        f"ARI {large.scores['ARI']:.3f}, macro-F1 {large.scores['macro-F1']:.3f}",
        target="30 min, 4 GB",
        met=large.seconds <= 1800 and large.memory < 4,
    )
    times = [run.seconds / run.glitches for run in (small, large)]
    memory = [1e6 * run.memory / run.glitches for run in (small, large)]
    yield Row(
        f"The same for each glitch, from {small.glitches:,} to {large.glitches:,} glitches",
        f"{duration(times[0])} to {duration(times[1])}; {memory[0]:.0f} to {memory[1]:.0f} kB",
        target="Flat",
        met=times[1] <= FLAT * times[0] and memory[1] <= FLAT * memory[0],
    )


def start(bench: Bench) -> Iterator[Row]:
    env = environment(bench.scratch / "home")
    seconds = bench.best(
        lambda: subprocess.run([COMMAND, "--help"], env=env, check=True, capture_output=True), 5
    )
    yield Row("`glitchscope --help`", duration(seconds), target="0.3 s", met=seconds <= 0.3)
    first, *again = (_until_ready(env) for _ in range(3))
    measured = f"{duration(min(again))}; {duration(first)} in a new home"
    yield Row("`glitchscope serve` until ready", measured, "", "2 s", max(first, min(again)) <= 2)


def _until_ready(env: dict[str, str]) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    began = time.perf_counter()
    with subprocess.Popen(
        [COMMAND, "serve", f"--port={port}"], env=env, stdout=sys.stderr
    ) as server:
        try:
            while server.poll() is None and time.perf_counter() - began < 60:
                with (
                    suppress(OSError),
                    direct.open(f"http://127.0.0.1:{port}/api/v1/health", timeout=5),
                ):
                    return time.perf_counter() - began
                time.sleep(0.01)
        finally:
            server.terminate()
    raise RuntimeError("`glitchscope serve` did not become ready. Its output is above.")
