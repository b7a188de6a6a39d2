"""The default recipe's VAE: small, and taught which differences between glitches do not matter."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, STEPS_PER_E_FOLD, VIEW_SIZE
from glitchscope_worker.science.learning.vae import UpConvolution, Vae, block, kl_divergence, sample

SIZE = 32


class DefaultVae(Vae):
    def __init__(self, latent_size: int, time_shift: float, kl_weight: float, planes: int) -> None:
        super().__init__()
        self.time_shift, self.kl_weight = time_shift, kl_weight
        channels = planes * len(DURATIONS)
        self.encoder = nn.Sequential(
            block(channels, 32, 4),
            block(32, 64, 3),
            block(64, 128, 3),
            nn.Flatten(),
            nn.Linear(128 * 16, 2 * latent_size),
        )
        self.decoder = nn.Sequential(
            nn.Linear(latent_size, 32 * 64),
            nn.ReLU(),
            nn.Unflatten(1, (32, 8, 8)),
            UpConvolution(32, 16, bias=True),
            nn.ReLU(),
            UpConvolution(16, channels, bias=True),
        )

    def _input(self, scans: Tensor) -> Tensor:
        x = functional.avg_pool2d(scans.flatten(1, 2).float(), VIEW_SIZE // SIZE)
        return ((x / STEPS_PER_E_FOLD - 1.6) / 5).clamp(0, 1)

    def loss(self, scans: Tensor) -> Tensor:
        x = self._input(scans)
        mean, log_variance = self.encoder(x).float().chunk(2, 1)
        logits = self.decoder(sample(mean, log_variance)).float()
        error = functional.binary_cross_entropy_with_logits(logits, x, reduction="sum")
        return error / len(x) + self.kl_weight * kl_divergence(mean, log_variance)

    def embed(self, scans: Tensor) -> Tensor:
        mean: Tensor = self.encoder(self._input(scans)).float().chunk(2, 1)[0]
        return mean

    def reconstruct(self, scans: Tensor) -> tuple[Tensor, Tensor]:
        return self._input(scans), torch.sigmoid(self.decoder(self.embed(scans)).float())
