"""Models of the eight glitch families that Oshino et al. found in KAGRA's O3GK run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True)
class Family:
    """A kind of glitch. `snr` is its range of matched-filter SNR, and `share` its relative rate."""

    name: str
    shape: Callable[[Rng], Wave]
    snr: tuple[float, float]
    share: float


def _blip(rng: Rng) -> Wave:
    return click(rng, between(rng, 85, 230), rng.uniform(2, 4.5))


def _separated_blips(rng: Rng) -> Wave:
    frequency = between(rng, 90, 220)
    times = np.cumsum(rng.uniform(0.05, 0.16, rng.integers(2, 5)))
    wave = np.zeros_like(TIME)
    for time in times - times.mean():
        pitch = frequency * between(rng, 0.8, 1.25)
        wave += rng.uniform(0.65, 1) * click(rng, pitch, rng.uniform(2, 4.5), time)
    return wave


def _blip_and_line(rng: Rng) -> Wave:
    ringing = sweep(rng, rng.uniform(195, 225), decay(between(rng, 0.3, 0.9)))
    return _blip(rng) + between(rng, 0.75, 1.3) * ringing


def _middle_line(rng: Rng) -> Wave:
    return sweep(rng, between(rng, 125, 170), hump(between(rng, 0.12, 0.45)))


def _lower_line(rng: Rng) -> Wave:
    return sweep(rng, between(rng, 28, 42), hump(between(rng, 0.3, 0.7)))


def _loud(rng: Rng) -> Wave:
    aftermath = hiss(rng, 25, 700, decay(between(rng, 0.04, 0.25)))
    return click(rng, between(rng, 60, 170), rng.uniform(0.8, 1.8)) + 0.25 * aftermath


def _complex(rng: Rng) -> Wave:
    wave = np.zeros_like(TIME)
    for centre in rng.uniform(-0.45, 0.45, rng.integers(4, 8)):
        pitch = between(rng, 70, 450)
        wave += hiss(rng, pitch / 1.4, pitch * 1.4, hump(between(rng, 0.03, 0.12), centre))
    return wave


def _scattered_light(rng: Rng) -> Wave:
    # The fringe frequency follows the speed of a swinging surface, and a second bounce doubles it.
    speed = np.abs(np.cos(np.pi * TIME / rng.uniform(1.5, 2.8)))
    fringe = rng.uniform(26, 44) * speed
    envelope = speed**3 * hump(1.2)
    return sweep(rng, fringe, envelope) + rng.uniform(0.2, 0.6) * sweep(rng, 2 * fringe, envelope)


def _whistle(rng: Rng) -> Wave:
    # The beat of two radio-frequency oscillators falls and rises as one drifts past the other.
    seconds = between(rng, 0.08, 0.16)
    return sweep(rng, rng.uniform(280, 380) + 450 * np.abs(TIME) / seconds, hump(seconds))


# The shares are the class sizes in the paper.
PAPER_FAMILIES = (
    Family("Blip", _blip, (10, 70), 35925),
    Family("Separated Blips", _separated_blips, (19, 80), 4358),
    Family("Blip & Line", _blip_and_line, (18, 90), 4016),
    Family("Middle Line", _middle_line, (12, 60), 621),
    Family("Lower Line", _lower_line, (12, 60), 294),
    Family("Loud", _loud, (250, 2500), 60),
    Family("Complex", _complex, (40, 130), 44),
    Family("Scattered Light", _scattered_light, (22, 90), 27),
)
WHISTLE = Family("Whistle", _whistle, (30, 90), 0)  # the stranger in the demo's next night
