"""What an import took, what it left, and why. A preview gives the same before the job starts."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Part(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class StrainTaken(_Part):
    """The files of one channel and rate."""

    ifo: str
    channel: str
    rate: int
    files: int
    start: float
    end: float
    seconds: float = Field(description="Time that the files cover, without gaps and repeats.")


class TriggersTaken(_Part):
    """The trigger files of one format."""

    format: str
    files: int
    rows: int = Field(description="Before clustering and cuts.")
    columns: list[str] = Field(description="What was recognised, such as `time` and `snr`.")


class SkippedFile(_Part):
    path: str
    reason: str = Field(description="The rest of a sentence that begins with the path.")


class Count(_Part):
    count: int
    reason: str


class Download(_Part):
    """Open data from GWOSC."""

    ifo: str
    rate: int
    start: float
    end: float
    files: int
    bytes: int
    bytes_left: int = Field(description="What is not on the server's disk yet.")
    estimated: bool = Field(description="The size is from a sample of the files, or their length.")


class IntakeReport(_Part):
    """What was taken and what was skipped. A job fills it in as its stages end."""

    model_config = ConfigDict(extra="allow")

    strain: list[StrainTaken] = []
    trigger_files: list[TriggersTaken] = []
    triggers: int | None = Field(None, description="Imported triggers that were kept.")
    first_trigger: float | None = None
    last_trigger: float | None = None
    images: int = Field(0, description="Glitches that come as Gravity Spy images.")
    classes: dict[str, int] = Field({}, description="How many have each reference class.")
    segments: int | None = Field(None, description="Segments that restrict the analysis.")
    segment_seconds: float | None = None
    download: Download | None = None
    simulated: bool = False
    skipped: list[SkippedFile] = Field([], description="Files that could not be used.")
    dropped: list[Count] = Field([], description="Rows of trigger files that were left out.")
    notes: list[str] = Field([], description="Whole sentences.")
    outcome: Literal["new", "reused", "nothing new"] = Field(
        "new", description="`reused`: an earlier run had the same data and settings."
    )
    glitches: int | None = Field(None, description="Known once they are cataloged.")
    without_scans: list[Count] = Field([], description="Glitches that have no scan.")
    placed: int | None = Field(None, description="Of an update: glitches added to the run.")
    unfamiliar: int | None = Field(None, description="Of those, how many resemble none known.")
