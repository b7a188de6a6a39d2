"""Simulate the demo's strain, and beside it a later night in which a new family appears."""

import shutil
from pathlib import Path

import numpy as np

from glitchscope.parameters.data import DemoParameters
from glitchscope_worker.simulation.families import PAPER_FAMILIES, WHISTLE
from glitchscope_worker.simulation.strain import FIRST_GPS, simulate
from glitchscope_worker.stages.context import Context

SPACING = 10
NIGHT = "next-night"
KNOWN_AT_NIGHT, WHISTLES = 80, 30  # in each half of it, and in the second


def run(context: Context) -> None:
    p = DemoParameters(**context.job.parameters)
    counts = _counts(p.glitches)
    first, night = context.folder("scratch", "first"), context.folder("scratch", NIGHT)
    simulate(
        first, PAPER_FAMILIES, counts, p.seed, SPACING, lambda n: context.progress(n, sum(counts))
    )
    evening = FIRST_GPS + 86400 * (1 + 2 * SPACING * sum(counts) // 86400)
    for half in (0, 1):
        mix = [*_counts(KNOWN_AT_NIGHT), WHISTLES * half]
        families, start = [*PAPER_FAMILIES, WHISTLE], evening + 3600 * half
        simulate(night, families, mix, p.seed + 1 + half, SPACING, first_gps=start)
    (night / "truth.csv").unlink()  # it holds the second half alone
    with context.finish():
        for folder, target in (
            (first, Path(p.paths[0])),
            (night, Path(p.paths[0]).with_name(NIGHT)),
        ):
            shutil.rmtree(target, ignore_errors=True)
            folder.rename(target)


def _counts(glitches: int) -> list[int]:
    """The paper's proportions, flattened so that a small demo still has the rare families."""
    shares = np.array([family.share for family in PAPER_FAMILIES]) ** 0.35
    counts: list[int] = np.ceil(glitches * shares / shares.sum()).astype(int).tolist()
    return counts
