"""Which data a job takes, and how its glitches are found and drawn."""

from typing import Self

from pydantic import Field, model_validator

from glitchscope.parameters.base import Parameters
from glitchscope.parameters.learning import LearningParameters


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


class RunParameters(LearningParameters, SurveyParameters):
    """The whole pipeline, on files or folders."""

    paths: list[str] = Field(min_length=1)
    channels: list[str] = Field([])


class DemoParameters(RunParameters):
    """The whole pipeline, on strain that is first simulated into the one folder in `paths`."""

    glitches: int = Field(1600, ge=8, le=100_000)
