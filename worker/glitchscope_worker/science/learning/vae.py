"""What the networks of both recipes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

Batch = tuple[Tensor, ...]
Loader = Callable[[Tensor], Batch]  # returns the glitches at some indices, on the device


class Vae(nn.Module, ABC):
    """A variational autoencoder of scans."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """Return the mean loss of a glitch, drawing on torch's global random numbers."""

    @abstractmethod
    def embed(self, batch: Batch) -> Tensor:
        """Return latents of shape (glitches, latent size)."""

    @abstractmethod
    def reconstruct(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return input and output, (glitches, panels, rows, columns) from 0 to 1, for display."""


def sample(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + torch.randn_like(mean) * (log_variance / 2).exp()


def kl_divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Return the mean divergence of a glitch's posterior from the unit Gaussian."""
    return (mean.square() + log_variance.exp() - log_variance - 1).sum(1).mean() / 2


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware has it; elsewhere it would be slower than float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
