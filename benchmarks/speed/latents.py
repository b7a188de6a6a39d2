"""Synthetic latents, in the proportions of the paper's families."""

import numpy as np
from numpy.typing import NDArray

from glitchscope_worker.simulation.families import PAPER_FAMILIES

FREEDOM = 10  # ways in which the members of a family differ


def synthetic(count: int, dimensions: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Return latents and their families. Each family is a curved sheet, blurred by noise."""
    rng = np.random.default_rng(0)
    shares = np.array([family.share for family in PAPER_FAMILIES])
    truth = rng.choice(len(shares), count, p=shares / shares.sum())
    latents = 0.05 * rng.standard_normal((count, dimensions), np.float32)
    for family in range(len(shares)):
        members = truth == family
        bend = rng.normal(size=(FREEDOM, 64)) * 0.5 * 0.85 ** np.arange(FREEDOM)[:, None]
        sheet = np.tanh(rng.normal(size=(members.sum(), FREEDOM)) @ bend + rng.normal(size=64))
        axes = (rng.normal(size=(64, dimensions)) / 8).astype(np.float32)
        latents[members] += sheet.astype(np.float32) @ axes + rng.normal(size=dimensions) / 2
    return latents, truth
