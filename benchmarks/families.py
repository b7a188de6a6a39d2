"""Simulated families beyond the paper's eight, for judging a recipe on other shapes."""

import numpy as np

from glitchscope_worker.simulation.families import PAPER_FAMILIES, Family
from glitchscope_worker.simulation.waveforms import (
    TIME,
    Rng,
    Wave,
    between,
    click,
    decay,
    hiss,
    hump,
    sweep,
)


def _tomte(rng: Rng) -> Wave:
    return click(rng, between(rng, 30, 55), rng.uniform(2, 4))


def _whistle(rng: Rng) -> Wave:
    beat = between(rng, 250, 600) + between(rng, 1500, 6000) * np.abs(TIME)
    return sweep(rng, beat, hump(between(rng, 0.05, 0.12)))


def _high_blip(rng: Rng) -> Wave:
    return click(rng, between(rng, 220, 500), rng.uniform(3, 6))


def _chirp(rng: Rng) -> Wave:
    left = np.maximum(-TIME, 0) + 0.006
    frequency = between(rng, 28, 45) * left**-0.375
    return sweep(
        rng, frequency, left**-0.25 * hump(0.6) / (1 + np.exp(np.minimum(TIME / 0.004, 50)))
    )


def _mains(rng: Rng) -> Wave:
    return sweep(rng, rng.normal(75, 2), hump(between(rng, 0.08, 0.25)))


def _scratchy(rng: Rng) -> Wave:
    centre = between(rng, 90, 160)
    return hiss(rng, centre / 1.6, centre * 1.6, hump(between(rng, 0.5, 0.9)))


def _repeating(rng: Rng) -> Wave:
    frequency, period, count = between(rng, 110, 220), between(rng, 0.3, 0.6), rng.integers(3, 6)
    wave = np.zeros_like(TIME)
    for time in period * (np.arange(count) - (count - 1) / 2):
        wave += rng.uniform(0.7, 1) * click(rng, frequency, 3, time)
    return wave


def _violin(rng: Rng) -> Wave:
    return sweep(rng, between(rng, 480, 720), decay(between(rng, 0.15, 0.6)))


def _in_the_papers_shares(*shapes: tuple[str, object, tuple[float, float]]) -> tuple[Family, ...]:
    return tuple(
        Family(name, shape, snr, like.share)
        for (name, shape, snr), like in zip(shapes, PAPER_FAMILIES, strict=True)
    )


# Looked at while the default recipe was designed.
DEVELOPMENT_FAMILIES = _in_the_papers_shares(
    ("Tomte", _tomte, (10, 60)),
    ("Whistle", _whistle, (25, 110)),
    ("High Blip", _high_blip, (11, 60)),
    ("Chirp", _chirp, (22, 80)),
    ("Mains", _mains, (11, 50)),
    ("Scratchy", _scratchy, (40, 100)),
    ("Repeating Blips", _repeating, (24, 80)),
    ("Violin", _violin, (15, 70)),
)
