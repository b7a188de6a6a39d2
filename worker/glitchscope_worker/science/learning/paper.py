"""The VAE of Oshino et al. (arXiv:2510.14291)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, SCAN_SIZE, colour_levels
from glitchscope_worker.science.learning.vae import Batch, Vae, kl_divergence, sample


class PaperVae(Vae):
    """Takes a batch of scans, as bytes of shape (glitches, 4, 224, 224).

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
            _block(len(DURATIONS), 64, 7),
            nn.MaxPool2d(3, 2, 1),
            _block(64, 128, 3),
            _block(128, 256, 3),
            _block(256, 512, 3),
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

    def loss(self, batch: Batch) -> Tensor:
        (scans,) = batch
        images = self.grey(self._shifted(scans) if self.training else scans)
        mean, log_variance = self.encode(images)
        logits = self.decode(sample(mean, log_variance))
        error = functional.binary_cross_entropy_with_logits(logits, images, reduction="sum")
        return error / len(images) + self.kl_weight * kl_divergence(mean, log_variance)

    def embed(self, batch: Batch) -> Tensor:
        return self.encode(self.grey(*batch))[0]

    def reconstruct(self, batch: Batch) -> tuple[Tensor, Tensor]:
        low, high = self.grey_of_byte[0], self.grey_of_byte[-1]
        output = self.decode(self.embed(batch)).sigmoid()
        return (self.grey(*batch) - low) / (high - low), ((output - low) / (high - low)).clamp(0, 1)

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


def _block(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    """A convolution, batch norm and ReLU. The norm would cancel a bias, so there is none."""
    convolution = nn.Conv2d(inputs, outputs, kernel, 2, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UpConvolution(nn.Conv2d):
    """Nearest-neighbour upsampling and then a 3 x 3 convolution, as one transposed convolution.

    Upsampled pixels repeat, so the taps that fall on one source pixel can be summed first. The
    result is the same, for 4/9 of the multiplications at a factor of 2 and 1/4 at a factor of 4.
    """

    taps: Tensor

    def __init__(self, inputs: int, outputs: int, factor: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)
        self.factor = factor
        offset = torch.arange(factor + 2)[:, None] + torch.arange(3) - 2
        taps = ((offset >= 0) & (offset < factor)).float()
        self.register_buffer("taps", torch.kron(taps, taps), persistent=False)

    def forward(self, input: Tensor) -> Tensor:
        size = self.factor + 2
        summed = self.taps @ self.weight.permute(1, 2, 3, 0).flatten(1, 2)
        kernel = summed.unflatten(1, (size, size)).permute(0, 3, 1, 2)  # channels last
        return functional.conv_transpose2d(input, kernel, None, self.factor, padding=1)
