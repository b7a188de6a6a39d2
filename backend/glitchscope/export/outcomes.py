"""What exports and imports report, to the command line and the API alike."""

from pydantic import BaseModel, Field

MOST_LISTED = 100
NOTICE = (
    "Informational only: a flag built from the shape of the strain alone can remove real signals."
)


class FamilyEfficiency(BaseModel):
    name: str | None = Field(description="Null stands for the glitches with no label.")
    glitches: int = Field(description="Its members in known time.")
    flagged: int = Field(description="Those that peak in active time.")
    efficiency: float = Field(description="`flagged` over `glitches`.")


class FlagSummary(BaseModel):
    """What one detector's flag would do as a veto. Shares run from 0 to 1."""

    ifo: str
    name: str = Field(description="Such as `K1:GLITCHSCOPE-BLIP_INFORMATIONAL:1`.")
    segments: int
    known_seconds: float
    known_assumed: bool = Field(
        description="Some triggers came with no livetime, so known time was inferred from them."
    )
    active_seconds: float
    dead_time: float = Field(description="Active time over known time.")
    selected: int = Field(description="The glitches that the segments were put around.")
    glitches: int = Field(description="All glitches in known time, selected or not.")
    flagged: int = Field(description="Those that peak in active time.")
    efficiency: float = Field(description="`flagged` over `glitches`.")
    efficiency_over_dead_time: float = Field(description="1 is no better than chance.")
    families: list[FamilyEfficiency] = Field(
        description="Each family with a member in active time, the most flagged first."
    )


class RowProblem(BaseModel):
    line: int = Field(description="The line of a text file, or the row of another, from 1.")
    reason: str


class LabelImport(BaseModel):
    """Each row counts once: blank, invalid, unmatched, conflicting, unchanged or labelled."""

    rows: int
    blank: int = Field(description="Rows with no label, which change nothing.")
    invalid: int = Field(description="Rows whose label cannot be a family's name.")
    unmatched: int = Field(description="Rows that are no glitch here, or could be either of two.")
    matched: int = Field(description="The sum of `conflicting`, `unchanged` and `labelled`.")
    conflicting: int = Field(
        description="Rows left out since their glitch has another label, here or in the file."
    )
    unchanged: int = Field(description="Rows whose glitch already has that label.")
    labelled: int = Field(description="Glitches that got a label.")
    overwritten: int = Field(description="Those of `labelled` that had another one.")
    families: dict[str, int] = Field(description="`labelled`, by name.")
    problems: list[RowProblem] = Field(description=f"The first {MOST_LISTED} rows left out.")
    event: int | None = Field(description="The label event to undo. Null if nothing changed.")


class HvetoRound(BaseModel):
    ifo: str
    round: int
    channel: str
    segments: int
    glitches: int = Field(description="Those in its segments that no earlier round vetoed.")


class SkippedFile(BaseModel):
    path: str
    reason: str


class HvetoImport(BaseModel):
    rounds: list[HvetoRound]
    added: int = Field(description="Glitches that got a witness, or with `overwrite` a new one.")
    unchanged: int = Field(description="Glitches that had the same witness already.")
    conflicting: int = Field(description="Glitches that keep another witness from before.")
    skipped: list[SkippedFile]
