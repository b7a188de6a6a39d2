"""How glitches are learnt, mapped and clustered."""

import math
from typing import Literal

from pydantic import Field, field_validator

from glitchscope.errors import UserError
from glitchscope.parameters.base import Parameters

Recipe = Literal["default", "paper"]
Method = Literal["graph", "spectral", "kmeans"]


class ModelParameters(Parameters):
    """How the VAE is trained."""

    recipe: Recipe = Field("default", description="`paper` is the method of Oshino et al.")
    seed: int = Field(0, ge=0, le=2**31 - 1, description="The same data and seed repeat a run.")
    latent_size: int = Field(32, ge=2, le=1024, description="Dimensions of the latent space.")
    batch_size: int = Field(128, ge=4, le=1024, description="Glitches in a training step.")
    learning_rate: float = Field(2e-3, gt=0, le=0.1, description="Adam's greatest step size.")
    epochs: int = Field(20, ge=1, le=10_000, description="Rounds of training.")
    steps_per_epoch: int | None = Field(
        None,
        ge=1,
        le=100_000,
        description="If empty, one pass for `paper`; set by size for `default`.",
    )
    test_fraction: float = Field(
        0.1, ge=0, le=0.5, description="Share of glitches held out to measure the test loss."
    )
    time_shift: float = Field(
        0.09, ge=0, le=0.5, description="For `paper`: greatest random shift, as a share of a scan."
    )
    kl_weight: float = Field(1, ge=0, le=100, description="Weight of the KL term in the loss.")

    def steps(self, glitches: int) -> int:
        """Return how many steps an epoch has."""
        if self.steps_per_epoch:
            return self.steps_per_epoch
        if self.recipe == "paper":
            return math.ceil((glitches - round(glitches * self.test_fraction)) / self.batch_size)
        return round(min(max(math.sqrt(glitches), 40), 200))


class MapParameters(Parameters):
    """How UMAP lays out the cloud."""

    map_neighbours: int = Field(15, ge=2, le=200, description="UMAP's number of neighbours.")
    min_dist: float = Field(0.1, ge=0, le=1, description="How closely UMAP packs points.")


class ClusterParameters(Parameters):
    """How glitches are clustered."""

    clustering: Method = Field("graph", description="`graph` finds the number of clusters itself.")
    k: int = Field(8, ge=2, le=100, description="Number of clusters, for spectral and kmeans.")
    cluster_space: Literal["map", "latent"] = Field(
        "map", description="What spectral and kmeans cluster: the 3D points or the latents."
    )

    def check_fits(self, glitches: int) -> None:
        if self.clustering != "graph" and self.k > (most := glitches // 2):
            raise UserError(
                f"k is {self.k}, but {glitches} glitches allow at most {most} clusters."
            )


class LearningParameters(ClusterParameters, MapParameters, ModelParameters):
    """Everything that follows the scans."""


def _gps(value: object) -> object:
    """Take any spelling of a time, and keep it as GPS seconds."""
    if not isinstance(value, str | int | float):
        return value
    from glitchscope.times import parse_time

    return repr(parse_time(str(value)))


class CutParameters(Parameters):
    """Which glitches are learnt from. The rest are then placed among them, as new ones are."""

    learn_start: str | None = Field(None, description="From this GPS time or date.")
    learn_end: str | None = Field(None, description="Up to this GPS time or date.")
    learn_ifo: str | None = Field(
        None, pattern=r"^[A-Z0-9]{2}$", description="This detector alone, such as K1."
    )
    learn_snr_min: float | None = Field(None, ge=0, description="Least SNR.")
    learn_snr_max: float | None = Field(None, ge=0, description="Greatest SNR.")
    learn_frequency_min: float | None = Field(None, ge=0, description="Lowest peak, in Hz.")
    learn_frequency_max: float | None = Field(None, ge=0, description="Highest peak, in Hz.")

    _times = field_validator("learn_start", "learn_end", mode="before")(_gps)


class LearntParameters(LearningParameters, CutParameters):
    """What a run was learnt with."""


class RetrainParameters(LearntParameters):
    """Learn the current run's glitches again."""

    redo: Literal["model", "map", "clusters"] = Field(
        "model", description="The first step to do again; those before it are reused."
    )
    warm_start: bool = Field(False, description="Begin from the current model's weights.")
