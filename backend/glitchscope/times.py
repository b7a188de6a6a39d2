"""GPS times as people type and read them."""

import re
import warnings
from datetime import UTC, datetime

from astropy.time import Time
from astropy.utils import iers
from dateutil import parser

from glitchscope.errors import UserError

iers.conf.auto_download = False  # leap seconds come with astropy, and control rooms are offline

LATEST_GPS = 4e9  # in 2106
_NUMBER = re.compile(
    r"(?:GPS[\s:=]*)?(\d{1,3}(?:,\d{3}){2,}(?:\.\d*)?|\d+\.?\d*(?:e\+?\d+)?)", re.I
)
_ZONES = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "JST": 9,
    "CET": 1,
    "CEST": 2,
    "PST": -8,
    "PDT": -7,
    "CDT": -5,
}
_HINT = "Give GPS seconds, like 1270281618.25, or a date, like 2020-04-07 17:00:00 JST."


def parse_time(text: str) -> float:
    """Return the GPS time of a number of GPS seconds or of a date, which is UTC by default."""
    text = text.strip()
    number = _NUMBER.fullmatch(text)
    gps = float(number[1].replace(",", "")) if number else _gps(_parse_date(text))
    if not 0 <= gps <= LATEST_GPS:
        raise UserError(f"{text!r} is outside the GPS years 1980 to 2106. {_HINT}")
    return gps


def utc(gps: float | None) -> str | None:
    """Return the ISO date in UTC, to the millisecond."""
    with warnings.catch_warnings(action="ignore"):  # future leap seconds are unknown
        return None if gps is None else f"{Time(gps, format='gps').utc.isot}Z"


def _parse_date(text: str) -> datetime:
    if re.search(r"(?<![\d/.:-])\d{1,2}[/.-]\d{1,2}[/.-]\d", text):
        raise UserError(f"In {text!r} the day and month could be either way round. {_HINT}")
    if re.search(r"\d:\d\d[\d:.]* +\d\d:\d\d", text):
        raise UserError(
            f"{text!r} has two times of day. In a URL, write the + of an offset as %2B."
        )
    # dateutil follows POSIX, in which an offset after a zone's name counts westward.
    plain = re.sub(rf"({'|'.join(_ZONES)})\s*(?=[+-])", "", text)
    try:
        # A date that leaves something out takes it from the default, and so differs.
        first, second = (
            parser.parse(plain, default=datetime(year, month, month), tzinfos=_offset)
            for year, month in ((2000, 1), (2004, 3))
        )
        if first == second:
            return first.astimezone(UTC)
    except (ValueError, ArithmeticError):
        pass
    raise UserError(f"{text!r} is not a time. {_HINT}")


def _offset(zone: str | None, seconds: int | None) -> int:
    if zone is not None and zone not in _ZONES:
        raise UserError(
            f"The time zone {zone} is unknown or ambiguous. Give an offset, like -06:00."
        )
    return _ZONES[zone] * 3600 if seconds is None and zone else seconds or 0


def _gps(date: datetime) -> float:
    with warnings.catch_warnings(action="ignore"):
        return round(float(Time(date).gps), 6)
