"""The VAE of Oshino et al. (arXiv:2510.14291)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, SCAN_SIZE, colour_levels
from glitchscope_worker.science.learning.vae import UpConvolution, Vae, block, kl_divergence, sample


class PaperVae(Vae):
    """Takes scans of shape (glitches, 4, 224, 224).

    Parameters
    ----------
    greys
        The luma of each of the 256 colours of viridis.
    rows
        How many rows, from the lowest frequency up, every glitch has data for.
    """

    grey_of_byte: Tensor

    def __init__(
        self,
        latent_size: int,
        time_shift: float,
        kl_weight: float,
        greys: Tensor,
        rows: int = SCAN_SIZE,
    ) -> None:
        super().__init__()
        self.time_shift, self.kl_weight, self.rows = time_shift, kl_weight, rows
        self.register_buffer("grey_of_byte", greys.float()[colour_levels()], persistent=False)
        self.encoder = nn.Sequential(
            block(len(DURATIONS), 64, 7),
            nn.MaxPool2d(3, 2, 1),
            block(64, 128, 3),
            block(128, 256, 3),
            block(256, 512, 3),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(512, 2 * latent_size),
        )
        self.expand = nn.Linear(latent_size, latent_size * 7 * 7)
        layers: list[nn.Module] = [nn.BatchNorm2d(latent_size)]
        widths = (latent_size, 256, 128, 64, len(DURATIONS))
        # The upsampling after the linear layer and that of the first block make one of 4.
        for inputs, outputs, factor in zip(widths, widths[1:], (4, 2, 2, 2), strict=False):
            layers += [
                nn.ReLU(inplace=True),
                UpConvolution(inputs, outputs, factor),
                nn.BatchNorm2d(outputs),
            ]
        self.decoder = nn.Sequential(*layers)

    def encode(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean and log-variance of grey images."""
        features = self.encoder(images.contiguous(memory_format=torch.channels_last))
        mean, log_variance = features.float().chunk(2, 1)
        return mean, log_variance

    def decode(self, latents: Tensor) -> Tensor:
        """Return the logits of grey images."""
        seed = self.expand(latents).unflatten(1, (-1, 7, 7))
        logits: Tensor = self.decoder(seed.contiguous(memory_format=torch.channels_last))
        return logits.float()

    def loss(self, scans: Tensor) -> Tensor:
        images = self.grey(self._shifted(scans) if self.training else scans)
        mean, log_variance = self.encode(images)
        logits = self.decode(sample(mean, log_variance))
        error = functional.binary_cross_entropy_with_logits(logits, images, reduction="sum")
        return error / len(images) + self.kl_weight * kl_divergence(mean, log_variance)

    def embed(self, scans: Tensor) -> Tensor:
        return self.encode(self.grey(scans))[0]

    def reconstruct(self, scans: Tensor) -> tuple[Tensor, Tensor]:
        low, high = self.grey_of_byte[0], self.grey_of_byte[-1]
        output = self.decode(self.embed(scans)).sigmoid()
        return (self.grey(scans) - low) / (high - low), ((output - low) / (high - low)).clamp(0, 1)

    def grey(self, scans: Tensor) -> Tensor:
        """Turn bytes into the grey of Gravity Spy's images."""
        index = scans.permute(0, 2, 3, 1).to(torch.int32, memory_format=torch.contiguous_format)
        index[:, self.rows :] = 0
        return (
            self.grey_of_byte.index_select(0, index.view(-1)).view(index.shape).permute(0, 3, 1, 2)
        )

    def _shifted(self, scans: Tensor) -> Tensor:
        """Shift each glitch's images in time, with zero energy coming in at the edge."""
        most = round(self.time_shift * SCAN_SIZE)
        windows = functional.pad(scans, (most, most)).unfold(3, SCAN_SIZE, 1)
        shifts = torch.randint(2 * most + 1, (len(scans),), device=scans.device)
        return windows[torch.arange(len(scans), device=scans.device), :, :, shifts]
