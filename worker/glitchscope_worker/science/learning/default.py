"""The default recipe's VAE, whose latents keep the distances between glitch profiles."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, VIEW_SIZE
from glitchscope_worker.science.batching import ahead, batch_size, needing_memory
from glitchscope_worker.science.learning.profile import clean, profile
from glitchscope_worker.science.learning.vae import Batch, Loader, Vae, kl_divergence, sample
from glitchscope_worker.science.neighbours import nearest_neighbours

WIDTH = 256
PICTURE_SIZE = VIEW_SIZE // 2
PICTURES_PER_BATCH = 16
PROFILE_NOISE = 0.02  # differences smaller than this are not worth a latent dimension
PICTURE_NOISE = 0.5
LATENT_SCALE = 5.0  # latent distance over profile distance, for latents of about unit size
DISTANCE_WEIGHT = 3000.0
NEAR = 0.05  # about how far a glitch's profile is from its neighbours'


class DefaultVae(Vae):
    """Takes a batch of profiles, and the views of the first few of them.

    It encodes the profile, and decodes both the profile and a picture of the glitch. The prior of
    a plain VAE squeezes the gaps between families shut, so a third term in the loss holds them
    open: distances between latents must match those between profiles.
    """

    centre: Tensor

    def __init__(self, latent_size: int, kl_weight: float, planes: int, centre: Tensor) -> None:
        super().__init__()
        self.kl_weight = kl_weight
        self.register_buffer("centre", centre)  # the mean profile
        self.encoder = nn.Sequential(
            nn.Linear(len(centre), WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, latent_size),
        )
        # Noise limits every profile alike, so all glitches share one posterior variance.
        self.spread = nn.Parameter(torch.full((latent_size,), -0.3))
        self.decoder = nn.Sequential(nn.Linear(latent_size, WIDTH), nn.SiLU())
        self.to_profile = nn.Linear(WIDTH, len(centre))
        self.to_picture = nn.Sequential(
            nn.Linear(WIDTH, WIDTH // 2),
            nn.SiLU(),
            nn.Linear(WIDTH // 2, planes * len(DURATIONS) * PICTURE_SIZE**2),
        )

    def loss(self, batch: Batch) -> Tensor:
        profiles, views = batch
        mean = self.embed(batch)
        log_variance = (10 * self.spread).expand_as(mean)  # tenfold, so that it learns in time
        hidden = self.decoder(sample(mean, log_variance))
        decoded = self.to_profile(hidden).float() / 20 + self.centre
        drawn = self.to_picture(hidden[: len(views)]).float()
        wanted = functional.pdist(profiles)
        stretch = (functional.pdist(mean) / LATENT_SCALE - wanted) / (wanted + NEAR)
        return (
            _surprise(decoded - profiles, PROFILE_NOISE)
            + _surprise(drawn - _picture(views).flatten(1), PICTURE_NOISE)
            + self.kl_weight * kl_divergence(mean, log_variance)
            + DISTANCE_WEIGHT * stretch.square().sum() / max(len(stretch), 1)
        )

    def embed(self, batch: Batch) -> Tensor:
        mean: Tensor = self.encoder(20 * (batch[0] - self.centre))  # features of about unit size
        return mean.float()

    def reconstruct(self, batch: Batch) -> tuple[Tensor, Tensor]:
        pictures = _picture(batch[1])
        drawn = self.to_picture(self.decoder(self.embed(batch)))
        return pictures, drawn.view_as(pictures).clamp(0, 1)


class Profiles:
    """Loads batches for `DefaultVae`. It works out every profile once, and keeps those."""

    @needing_memory("the glitches' profiles", "Free some of it")
    def __init__(self, load_views: Loader, count: int) -> None:
        self._load_views = load_views
        first = profile(load_views(torch.arange(1))[0])
        self.all = first.new_empty(count, first.shape[1])  # 4.5 kB a glitch
        size = batch_size(first.device, cpu=32, gpu=256)
        depth = batch_size(first.device, cpu=0, gpu=4)
        loaded = ahead(load_views, torch.arange(count).split(size), depth)
        for part, (views, *_) in zip(self.all.split(size), loaded, strict=True):
            part.copy_(profile(views))

    def __call__(self, indices: Tensor) -> Batch:
        return self.all[indices], *self._load_views(indices[:PICTURES_PER_BATCH])

    def rarity(self) -> Tensor:
        """Return a training weight for each glitch, which is greater where few are like it."""
        sample = self.all[:: max(1, len(self.all) // 5000)]
        axes = torch.pca_lowrank(sample, min(32, len(sample)))[2]
        reach = nearest_neighbours(self.all @ axes, 10)[0].mean(1)
        return reach.square().cpu() + 1e-6


def _picture(views: Tensor) -> Tensor:
    """Return small cleaned views (glitches, panels, rows, columns), each glitch's peak at 1."""
    pictures = functional.avg_pool2d(clean(views).flatten(1, 2), VIEW_SIZE // PICTURE_SIZE)
    return pictures / pictures.amax((1, 2, 3), keepdim=True).clamp_min(0.1)


def _surprise(error: Tensor, noise: float) -> Tensor:
    """Return a glitch's mean negative log-likelihood under Gaussian noise, less its constant."""
    return error.square().sum(1).mean() / (2 * noise**2)
