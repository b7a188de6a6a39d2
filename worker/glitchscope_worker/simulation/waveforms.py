"""Pieces from which glitches are built. Each is whitened, 8 s long, and has SNR 1."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

RATE = 4096
TIME = np.arange(8 * RATE) / RATE - 4
FREQUENCY = fft.rfftfreq(len(TIME), 1 / RATE)

Wave = NDArray[np.float64]
Rng = np.random.Generator


def between(rng: Rng, low: float, high: float) -> float:
    """Draw a number whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())


def normalised(wave: Wave) -> Wave:
    scaled: Wave = wave / np.sqrt(wave @ wave)
    return scaled


def hump(sigma: float, centre: float = 0) -> Wave:
    """A Gaussian envelope, in seconds."""
    return np.exp(-0.5 * np.square((TIME - centre) / sigma))


def decay(seconds: float, onset: float = 0) -> Wave:
    """An envelope that rises within a few milliseconds and then dies away."""
    age = np.maximum(TIME - onset, 0)
    return -np.expm1(-age / 0.004) * np.exp(-age / seconds)


def click(rng: Rng, frequency: float, order: float, centre: float = 0) -> Wave:
    """A few cycles with a gamma-shaped spectrum, which is narrower at a higher `order`."""
    x = FREQUENCY / frequency
    spectrum = (x * np.exp(1 - x)) ** order
    delay = np.exp(2j * np.pi * (rng.random() - FREQUENCY * (centre - TIME[0])))
    return normalised(fft.irfft(spectrum * delay))


def sweep(rng: Rng, frequency: float | Wave, envelope: Wave) -> Wave:
    """A tone that follows `frequency` (Hz), silent wherever that nears Nyquist."""
    track = frequency + np.zeros_like(TIME)
    phase = 2 * np.pi * np.cumsum(track) / RATE + rng.uniform(0, 2 * np.pi)
    return normalised(np.cos(phase) * envelope * (track < 0.45 * RATE))


def hiss(rng: Rng, low: float, high: float, envelope: Wave) -> Wave:
    """Noise between two frequencies (Hz)."""
    band = signal.butter(4, (low, high), "bandpass", fs=RATE, output="sos")
    return normalised(signal.sosfilt(band, rng.standard_normal(len(TIME))) * envelope)
