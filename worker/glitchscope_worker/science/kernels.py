"""The few operations at which torch is slow on a CPU. There they go through NumPy or SciPy.

NumPy finds a median at 0.6 ns a value where torch takes 9, more than the rest of the Q-transform
together, and sorts some fifty times faster. Torch plans every FFT afresh, which for one long
series costs more than the transform. On a GPU nothing leaves the device.
"""

import numpy as np
import torch
from scipy import fft
from torch import Tensor


def median(values: Tensor) -> Tensor:
    """Return the median over the last axis, keeping that axis with length 1."""
    count = values.shape[-1]
    if not _on_host(values):
        middle = {(count + 1) // 2, count // 2 + 1}
        return torch.stack([values.kthvalue(k, keepdim=True).values for k in middle]).mean(0)
    parts = np.partition(values.numpy(), count // 2, axis=-1)
    upper = parts[..., count // 2, None]
    lower = parts[..., : (count + 1) // 2].max(axis=-1, keepdims=True)
    return torch.from_numpy((lower + upper) / 2)


def ascending(values: Tensor) -> Tensor:
    """Sort along the last axis."""
    if not _on_host(values):
        return values.sort().values
    return torch.from_numpy(np.sort(values.contiguous().numpy()))


def rfft(series: Tensor) -> Tensor:
    """Transform long real series along the last axis."""
    spectrum: Tensor = (
        torch.from_numpy(fft.rfft(series.numpy())) if _on_host(series) else torch.fft.rfft(series)
    )
    return spectrum


def irfft(spectrum: Tensor, count: int) -> Tensor:
    """Undo `rfft` of series of `count` samples."""
    series: Tensor = (
        torch.from_numpy(fft.irfft(spectrum.numpy(), count))
        if _on_host(spectrum)
        else torch.fft.irfft(spectrum, count)
    )
    return series


def _on_host(values: Tensor) -> bool:
    return values.is_cpu
