"""The parameters of each kind of job. They serve the command line, the API and the page's form."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from glitchscope.errors import UserError

Recipe = Literal["default", "paper"]
Method = Literal["graph", "spectral", "kmeans"]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @classmethod
    def resolve(cls, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Self:
        """Fill what is not `given` from an `earlier` run of the same recipe, or from the recipe."""
        earlier = earlier or {}
        recipe = given.get("recipe", earlier.get("recipe", "default"))
        base = earlier if earlier.get("recipe") == recipe else RECIPES.get(recipe, {})
        return cls.model_validate({**cls.pick(base), **given})

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Return these parameters from a larger set, such as a job's."""
        return cls.model_validate(cls.pick(values))

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of `values` that this model has a field for."""
        return {name: value for name, value in values.items() if name in cls.model_fields}


class SurveyParameters(Parameters):
    """How triggers are found and drawn."""

    snr_threshold: float = Field(7.5, ge=5, le=1e4, description="Least SNR of a trigger.")
    f_min: float = Field(10, ge=4, le=2048, description="Lowest frequency, in Hz.")
    f_max: float = Field(
        2048, ge=16, le=8192, description="Highest frequency, in Hz, if the sample rate allows."
    )
    q_min: float = Field(4, ge=3.3166, le=256, description="Lowest Q of the search.")
    q_max: float = Field(128, ge=3.3166, le=256, description="Highest Q of the search.")
    mismatch: float = Field(
        0.2, ge=0.1, le=0.5, description="Greatest share of a signal's energy lost between tiles."
    )
    merge_window: float = Field(
        0.1, ge=0, le=10, description="Tiles closer than this many seconds make one trigger."
    )
    group_fragments: bool = Field(
        True, description="Make one trigger of a run of blips or a scattering event."
    )
    scan_q_min: float = Field(4, ge=3.3166, le=256, description="Lowest Q of the scans.")
    scan_q_max: float = Field(64, ge=3.3166, le=256, description="Highest Q of the scans.")

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for name in ("f", "q", "scan_q"):
            low, high = getattr(self, f"{name}_min"), getattr(self, f"{name}_max")
            if low >= high:
                raise ValueError(f"{name}_min ({low:g}) must be below {name}_max ({high:g})")
        return self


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


class RetrainParameters(LearningParameters):
    """Learn the current run's glitches again."""

    redo: Literal["model", "map", "clusters"] = Field(
        "model", description="The first step to do again; those before it are reused."
    )


class RunParameters(LearningParameters, SurveyParameters):
    """The whole pipeline, on files or folders."""

    paths: list[str] = Field(min_length=1)
    channels: list[str] = []


class DemoParameters(RunParameters):
    """The whole pipeline, on strain that is first simulated into the one folder in `paths`."""

    glitches: int = Field(1600, ge=8, le=100_000)


# Where each recipe departs from the defaults above.
RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "group_fragments": False,
        "latent_size": 512,
        "batch_size": 96,
        "learning_rate": 5e-4,
        "epochs": 100,
        "test_fraction": 0.2,
        "map_neighbours": 10,
        "min_dist": 0.05,
        "clustering": "spectral",
    },
}
