"""The paper's network in plain PyTorch: the reference for tests, and the peer for speed."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class LiteralVae(nn.Module):
    """The published network, layer for layer, with no shortcuts."""

    def __init__(self, d: int) -> None:
        super().__init__()

        def block(*convolution: Any) -> list[nn.Module]:
            return [nn.Conv2d(*convolution), nn.BatchNorm2d(convolution[1]), nn.ReLU()]

        def up() -> nn.Module:
            return nn.Upsample(scale_factor=2, mode="nearest")

        self.encoder = nn.Sequential(
            *block(4, 64, 7, 2, 3),
            nn.MaxPool2d(3, 2, 1),
            *block(64, 128, 3, 2, 1),
            *block(128, 256, 3, 2, 1),
            *block(256, 512, 3, 2, 1),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(512, 2 * d),
        )
        self.decoder = nn.Sequential(
            *(nn.Linear(d, d * 49), nn.Unflatten(1, (d, 7, 7)), nn.BatchNorm2d(d), nn.ReLU(), up()),
            *(up(), *block(d, 256, 3, 1, 1)),
            *(up(), *block(256, 128, 3, 1, 1)),
            *(up(), *block(128, 64, 3, 1, 1)),
            *(up(), *block(64, 4, 3, 1, 1)[:2]),
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_variance = self.encoder(images).chunk(2, 1)
        logits = self.decoder(mean + torch.randn_like(mean) * torch.exp(log_variance / 2))
        error = functional.binary_cross_entropy(logits.sigmoid(), images, reduction="sum")
        posterior = torch.distributions.Normal(mean, torch.exp(log_variance / 2))
        kl = torch.distributions.kl_divergence(posterior, torch.distributions.Normal(0, 1)).sum()
        return mean, (error + kl) / len(images)

    def shared_parameters(self) -> list[nn.Parameter]:
        """All but the convolutions' biases, which the batch norm after each takes out again."""
        biases = {id(layer.bias) for layer in self.modules() if isinstance(layer, nn.Conv2d)}
        return [parameter for parameter in self.parameters() if id(parameter) not in biases]
