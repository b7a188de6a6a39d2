"""Simulate the demo's strain."""

import shutil
from pathlib import Path

import numpy as np

from glitchscope.parameters.data import DemoParameters
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from glitchscope_worker.stages.context import Context


def run(context: Context) -> None:
    parameters = DemoParameters(**context.job.parameters)
    # The paper's proportions, flattened so that a small demo still has the rare families.
    shares = np.array([family.share for family in PAPER_FAMILIES]) ** 0.35
    counts = np.ceil(parameters.glitches * shares / shares.sum()).astype(int).tolist()
    folder = context.folder("scratch")
    simulate(
        folder,
        PAPER_FAMILIES,
        counts,
        parameters.seed,
        10,
        lambda n: context.progress(n, sum(counts)),
    )
    with context.finish():
        shutil.rmtree(parameters.paths[0], ignore_errors=True)
        folder.rename(Path(parameters.paths[0]))
