"""Simulated families beyond the paper's eight, for judging a recipe on other shapes."""

from collections.abc import Callable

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

Shape = Callable[[Rng], Wave]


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


def _in_the_papers_shares(*shapes: tuple[str, Shape, tuple[float, float]]) -> tuple[Family, ...]:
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


def _koi_fish(rng: Rng) -> Wave:
    body = click(rng, between(rng, 70, 140), rng.uniform(1.5, 3))
    fin = between(rng, 22, 35)
    return body + sum(0.35 * click(rng, fin, 5, side * 2.5 / fin) for side in (-1, 1))


def _ringdown(rng: Rng) -> Wave:
    frequency = between(rng, 50, 100)
    return sweep(rng, frequency, decay(between(rng, 6, 15) / frequency))


def _falling_tone(rng: Rng) -> Wave:
    seconds = between(rng, 0.15, 0.4)
    frequency = between(rng, 150, 300) * 2 ** -np.clip(TIME / seconds, -2.5, 2.5)
    return sweep(rng, frequency, hump(0.7 * seconds))


def _comb(rng: Rng) -> Wave:
    base, envelope = between(rng, 70, 110), hump(between(rng, 0.1, 0.3))
    return sum(rng.uniform(0.7, 1) * sweep(rng, n * base, envelope) for n in (1, 2, 3, 4))


def _warble(rng: Rng) -> Wave:
    wobble = np.sin(2 * np.pi * (TIME / between(rng, 0.5, 1) + rng.random()))
    frequency = between(rng, 250, 450) * (1 + rng.uniform(0.12, 0.25) * wobble)
    return sweep(rng, frequency, hump(between(rng, 0.4, 0.7)))


def _fast_scattering(rng: Rng) -> Wave:
    speed = np.abs(np.cos(np.pi * TIME / between(rng, 0.22, 0.3)))
    return sweep(rng, between(rng, 35, 55) * speed, speed**4 * hump(between(rng, 0.5, 0.8)))


def _two_tones(rng: Rng) -> Wave:
    low = sweep(rng, between(rng, 30, 45), hump(0.1))
    high = sweep(rng, between(rng, 400, 700), hump(0.02, rng.uniform(-0.15, 0.15)))
    return low + between(rng, 0.7, 1.4) * high


def _roar(rng: Rng) -> Wave:
    return hiss(rng, between(rng, 30, 60), between(rng, 600, 1000), hump(between(rng, 0.1, 0.2)))


# Written after the recipe was fixed. Do not tune it to these.
HELD_OUT_FAMILIES = _in_the_papers_shares(
    ("Koi Fish", _koi_fish, (25, 150)),
    ("Ringdown", _ringdown, (13, 60)),
    ("Falling Tone", _falling_tone, (22, 90)),
    ("Comb", _comb, (24, 90)),
    ("Warble", _warble, (40, 120)),
    ("Fast Scattering", _fast_scattering, (28, 90)),
    ("Two Tones", _two_tones, (17, 70)),
    ("Roar", _roar, (50, 150)),
)

FAMILY_SETS = {
    "paper": PAPER_FAMILIES,
    "development": DEVELOPMENT_FAMILIES,
    "held-out": HELD_OUT_FAMILIES,
}
