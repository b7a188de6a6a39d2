"""Which data a job takes, and how its glitches are found and drawn."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from glitchscope.parameters.base import Parameters
from glitchscope.parameters.learning import LearningParameters

MOST_PATHS = 100_000


def _gps(value: object) -> object:
    from glitchscope.times import parse_time  # astropy is too slow to load for `--help`

    return parse_time(str(value)) if isinstance(value, str | int | float) else value


Cut = Literal["snr_threshold", "f_min", "f_max"]
Name = Annotated[str, StringConstraints(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
Names = Annotated[list[Name], Field(max_length=MOST_PATHS)]
Detector = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][0-9]$"), AfterValidator(str.upper)]
Time = Annotated[float, BeforeValidator(_gps, json_schema_input_type=float | str)]


class InputParameters(Parameters):
    """Which data a job takes."""

    paths: Names = Field(
        [],
        description="Files or folders of strain or Gravity Spy images, or lists of frames. "
        "Trigger files among them are imported if there is no strain.",
    )
    triggers: Names = Field(
        [],
        description="Files or folders of triggers, which replace the search; "
        "or the metadata table of Gravity Spy images.",
    )
    segments: Names = Field([], description="Segment lists; only time in one of them is analysed.")
    flags: Names = Field([], description="The flag to use, of a segment list that has several.")
    channels: Names = Field([], description="The channel to read, of each detector.")
    detector: Detector | None = Field(
        None, description="The detector of triggers whose files do not name one."
    )
    start: Time | None = Field(None, description="Take nothing before this GPS time or date.")
    end: Time | None = Field(None, description="Take nothing from this GPS time or date on.")
    gwosc: Detector | None = Field(
        None, description="Download this detector's open data, such as K1, from GWOSC."
    )
    observing_run: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]{1,40}$")] | None = (
        Field(None, description="Of open data: the run, such as O3GK, in place of a start and end.")
    )
    sample_rate: Literal[4096, 16384] | None = Field(
        None, description="Of open data. If empty, 16384 for `paper`, and otherwise 4096."
    )

    @model_validator(mode="after")
    def _names_data(self) -> Self:
        if not (self.paths or self.triggers or self.gwosc):
            raise ValueError("Give some data: paths, triggers, or a detector's open data")
        if self.start is not None and self.end is not None and self.start >= self.end:
            raise ValueError(f"start ({self.start:.15g}) must be before end ({self.end:.15g})")
        if self.gwosc and not self.observing_run and None in (self.start, self.end):
            raise ValueError(
                "Open data needs an observing run, such as O3GK, or a start and an end"
            )
        if not self.gwosc and (self.observing_run or self.sample_rate):
            raise ValueError("An observing run or a sample rate needs gwosc, a detector such as K1")
        if self.flags and not self.segments:
            raise ValueError("A flag is chosen from a segment list, so give one")
        return self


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
    trigger_cuts: list[Cut] = Field(
        [],
        description="The limits that imported triggers must meet too. If omitted, those that "
        "were given, or all three for `paper`.",
    )

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for name in ("f", "q", "scan_q"):
            low, high = getattr(self, f"{name}_min"), getattr(self, f"{name}_max")
            if low >= high:
                raise ValueError(f"{name}_min ({low:g}) must be below {name}_max ({high:g})")
        return self


class RunParameters(LearningParameters, SurveyParameters, InputParameters):
    """The whole pipeline."""

    @classmethod
    def resolve(cls, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Self:
        cuts = [name for name in get_args(Cut) if name in given or given.get("recipe") == "paper"]
        return super().resolve({"trigger_cuts": cuts, **given}, earlier)


class DemoParameters(RunParameters):
    """The whole pipeline, on strain that is first simulated into the one folder in `paths`."""

    glitches: int = Field(1600, ge=8, le=100_000)
