"""Which glitches are meant: the filters that the page, the API and the exports share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

LARGEST_ID = 2**31 - 1
MOST_IDS = 2_000_000
Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Name = Annotated[str, Field(max_length=100, pattern=r"^[^\x00]*$")]
Time = Annotated[str, Field(max_length=100)] | float


class Filters(BaseModel):
    """A glitch must pass all that are given. With none, it is the whole catalog."""

    model_config = ConfigDict(allow_inf_nan=False)

    run: Id | None = Field(None, description="Only this run's glitches, with its clusters.")
    start: Time | None = Field(None, description="From this time: GPS seconds, or a date.")
    end: Time | None = Field(None, description="Up to this time, which is left out.")
    ifo: str | None = Field(None, pattern=r"^[A-Za-z0-9]{2}$", description="Such as K1.")
    snr_min: float | None = None
    snr_max: float | None = None
    frequency_min: float | None = Field(None, description="Peak frequency, in Hz.")
    frequency_max: float | None = None
    cluster: list[Id] = Field([], max_length=1000, description="In any of these clusters.")
    family: list[Name] = Field([], max_length=1000, description="Labelled with any of these.")
    unlabelled: bool = Field(False, description="With no label, or one of `family`.")


class Selection(Filters):
    model_config = ConfigDict(extra="forbid")

    ids: list[Id] | None = Field(None, max_length=MOST_IDS, description="Only these glitches.")
