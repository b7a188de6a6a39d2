"""Which glitches are meant: the filters that the page, the API and the exports share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement

from glitchscope.catalog.tables import Trigger
from glitchscope.errors import UserError
from glitchscope.times import parse_time

LARGEST_ID = 2**31 - 1
MOST_IDS = 2_000_000
Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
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

    def period(self) -> tuple[float | None, float | None]:
        start, end = (
            None if time is None else parse_time(str(time)) for time in (self.start, self.end)
        )
        if start is not None and end is not None and end < start:
            raise UserError(f"The end, GPS {end}, is before the start, GPS {start}.")
        return start, end

    def measured(self) -> list[ColumnElement[bool]]:
        """Return the filters on what a trigger itself holds, as conditions on `Trigger`."""
        where: list[ColumnElement[bool]] = []
        start, end = self.period()
        for column, low, high in (
            (Trigger.snr, self.snr_min, self.snr_max),
            (Trigger.frequency, self.frequency_min, self.frequency_max),
            (Trigger.time, start, None),
        ):
            where += [column >= low] if low is not None else []
            where += [column <= high] if high is not None else []
        if end is not None:
            where.append(Trigger.time < end)
        if self.ifo:
            where.append(Trigger.ifo == self.ifo.upper())
        return where


class Selection(Filters):
    model_config = ConfigDict(extra="forbid")

    ids: list[Id] | None = Field(None, max_length=MOST_IDS, description="Only these glitches.")
