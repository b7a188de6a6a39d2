"""What the networks of both recipes have in common."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class Vae(nn.Module, ABC):
    """A variational autoencoder of scans. Every method takes a batch of their bytes."""

    @abstractmethod
    def loss(self, scans: Tensor) -> Tensor:
        """Return the mean loss of a glitch, drawing on torch's global random numbers."""

    @abstractmethod
    def embed(self, scans: Tensor) -> Tensor:
        """Return latents of shape (glitches, latent size)."""

    @abstractmethod
    def reconstruct(self, scans: Tensor) -> tuple[Tensor, Tensor]:
        """Return input and output, (glitches, panels, rows, columns) from 0 to 1, for display."""


def sample(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + torch.randn_like(mean) * (log_variance / 2).exp()


def kl_divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Return the mean divergence of a glitch's posterior from the unit Gaussian."""
    return (mean.square() + log_variance.exp() - log_variance - 1).sum(1).mean() / 2


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware has it; elsewhere it would be slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def block(inputs: int, outputs: int, kernel: int, stride: int = 2) -> nn.Sequential:
    """A convolution, batch norm and ReLU. The norm would cancel a bias, so there is none."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UpConvolution(nn.Conv2d):
    """Nearest-neighbour upsampling and then a 3 x 3 convolution, as one transposed convolution.

    Upsampled pixels repeat, so the taps that fall on one source pixel can be summed first. The
    result is the same, for 4/9 of the multiplications at a factor of 2 and 1/4 at a factor of 4.
    """

    taps: Tensor

    def __init__(self, inputs: int, outputs: int, factor: int = 2, bias: bool = False) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=bias)
        self.factor = factor
        offset = torch.arange(factor + 2)[:, None] + torch.arange(3) - 2
        taps = ((offset >= 0) & (offset < factor)).float()
        self.register_buffer("taps", torch.kron(taps, taps), persistent=False)

    def forward(self, input: Tensor) -> Tensor:
        size = self.factor + 2
        summed = self.taps @ self.weight.permute(1, 2, 3, 0).flatten(1, 2)
        kernel = summed.unflatten(1, (size, size)).permute(0, 3, 1, 2)  # channels last
        return nn.functional.conv_transpose2d(input, kernel, self.bias, self.factor, padding=1)
