"""High-pass, taper and whiten a chunk of strain."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from glitchscope_worker.science.kernels import irfft, median, rfft

PERIODOGRAM_SECONDS = 2
TAPER_SECONDS = 1


def whiten(samples: Tensor, rate: int, highpass: float, new_rate: int | None = None) -> Tensor:
    """Return the spectrum of whitened strain.

    Parameters
    ----------
    samples
        Strain of shape (..., seconds * rate), for a whole number of seconds, in any unit.
    rate
        Samples a second.
    highpass
        The lowest frequency of interest, in Hz.
    new_rate
        A lower rate for the result, if frequencies above half of it are of no interest.

    Returns
    -------
    The `rfft` of a series whose noise has about unit variance, as complex64.
    """
    seconds = samples.shape[-1] // rate
    # Strain is near 1e-21 and its seismic wall 1e5 times that: only float64 holds both.
    strain = samples.double()
    strain = strain - strain.mean(-1, keepdim=True)
    strain *= torch.maximum(strain.amax(-1, True), -strain.amin(-1, True)).reciprocal()
    taper(strain, TAPER_SECONDS * rate)
    rate = new_rate or rate
    count = seconds * rate
    spectrum = rfft(strain)[..., : count // 2 + 1]
    spectrum = spectrum.mul_(_highpass(count, rate, highpass, strain.device)).to(torch.complex64)

    size = PERIODOGRAM_SECONDS * rate
    hann = torch.hann_window(size, device=strain.device)
    pieces = irfft(spectrum, count).unfold(-1, size, size // 2)
    power = energy(rfft(pieces * hann))
    psd = median(power.mT)[..., 0] / (math.log(2) * hann.square().sum())

    # A filter no longer than one periodogram, so that a loud glitch rings for a second at most.
    # Below the band the gain is held flat, or it would undo the high-pass.
    gain = psd.maximum(psd.amax(-1, True) * 1e-14).rsqrt()
    low = max(1, math.floor(0.8 * highpass * PERIODOGRAM_SECONDS))
    gain[..., :low] = gain[..., low, None]
    impulse = irfft(gain, size).roll(size // 2, -1) * hann
    padded = torch.nn.functional.pad(impulse, (0, count - size)).roll(-size // 2, -1)
    return spectrum.mul_(rfft(padded).real)


def taper(series: Tensor, count: int) -> Tensor:
    """Fade the first and last `count` samples, in place."""
    ramp = _ramp(count, series.device).to(series.dtype)
    series[..., :count] *= ramp
    series[..., -count:] *= ramp.flip(0)
    return series


def energy(amplitude: Tensor) -> Tensor:
    """Return the squared modulus; `abs` would take a square root only for it to be undone."""
    squares = torch.view_as_real(amplitude).square()
    return squares[..., 0] + squares[..., 1]


@lru_cache(maxsize=8)
def _ramp(count: int, device: torch.device) -> Tensor:
    """A Planck taper: all its derivatives vanish at the ends, so strong lines do not splatter."""
    x = (torch.arange(count, dtype=torch.float64, device=device) + 0.5) / count
    return torch.sigmoid(1 / (1 - x) - 1 / x)


@lru_cache(maxsize=16)
def _highpass(count: int, rate: int, frequency: float, device: torch.device) -> Tensor:
    """The zero-phase response of a 12th-order Butterworth filter with its knee below the band."""
    f = torch.fft.rfftfreq(count, 1 / rate, dtype=torch.float64, device=device)
    response: Tensor = (1 + (0.8 * frequency / f) ** 24).rsqrt()
    return response.to(torch.complex128)  # complex, to spare a cast in every call
