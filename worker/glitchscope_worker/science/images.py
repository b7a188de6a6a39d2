"""Energies to and from the bytes of `glitchscope.scanformat`."""

import torch
from torch import Tensor
from torch.nn import functional

from glitchscope.scanformat import STEPS_PER_E_FOLD


def encode(energy: Tensor) -> Tensor:
    steps = energy.clamp_min(0).add_(1).log_().mul_(STEPS_PER_E_FOLD)
    return steps.round_().clamp_max_(255).to(torch.uint8)


def resample(energy: Tensor, size: int) -> Tensor:
    """Encode images of energy (durations, rows, columns) as squares of `size` pixels."""
    return encode(
        functional.interpolate(energy[None], (size, size), mode="bilinear", antialias=True)[0]
    )
