"""GPS times as people type and read them."""

import re
import unicodedata
from bisect import bisect_right
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from dateutil import parser

from glitchscope.errors import UserError

LATEST_GPS = 4e9  # in 2106
GPS_EPOCH = datetime(1980, 1, 6, tzinfo=UTC)
DETECTOR_ZONES = {
    "G1": "Europe/Berlin",
    "H1": "America/Los_Angeles",
    "K1": "Asia/Tokyo",
    "L1": "America/Chicago",
    "V1": "Europe/Rome",
}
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
    text = unicodedata.normalize("NFKC", text).strip()  # a Japanese keyboard types wide digits
    number = _NUMBER.fullmatch(text)
    gps = float(number[1].replace(",", "")) if number else _date_to_gps(text)
    if not 0 <= gps <= LATEST_GPS:
        raise UserError(f"{text!r} is outside the GPS years 1980 to 2106. {_HINT}")
    return gps


def utc(gps: float | None) -> str | None:
    """Return the ISO date in UTC, to the millisecond."""
    return None if gps is None else _iso(gps, UTC).replace("+00:00", "Z")


def local(gps: float | None, ifo: str | None) -> str | None:
    """Return the ISO date at a detector, with its offset from UTC."""
    if gps is None or ifo not in DETECTOR_ZONES:
        return None
    return _iso(gps, ZoneInfo(DETECTOR_ZONES[ifo]))


def _iso(gps: float, zone: tzinfo) -> str:
    gps = round(gps, 3)
    begun = [midnight + earlier for earlier, midnight in enumerate(_leap_midnights())]
    leaps = bisect_right(begun, gps)
    date = GPS_EPOCH + timedelta(milliseconds=round(1000 * (gps - leaps)))
    text = date.astimezone(zone).isoformat(timespec="milliseconds")
    return f"{text[:17]}60{text[19:]}" if leaps and gps < begun[leaps - 1] + 1 else text


def _date_to_gps(text: str) -> float:
    text = re.sub(
        rf"\(?\b({'|'.join(_ZONES)})\b\)?", lambda zone: zone[1].upper(), text, flags=re.I
    )
    # dateutil reads a zone only after a time of day.
    text = re.sub(r"^(\d{4}[/-]\d\d?[/-]\d\d?) +(?=[A-Z]+$)", r"\1 00:00 ", text)
    before_leap, leaps = re.subn(r"(?<=:59):60(?!\d)", ":59", text, count=1)
    gps = _gps(_parse_date(before_leap)) + leaps
    if leaps and ":60." not in _iso(gps, UTC):
        raise UserError(f"There was no leap second at {text!r}.")
    return gps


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
    seconds = (date - GPS_EPOCH).total_seconds()
    return round(seconds + bisect_right(_leap_midnights(), seconds), 6)


@cache
def _leap_midnights() -> list[float]:
    """Return the end of each leap second, in seconds of the calendar since the GPS epoch.

    The table is the one that comes with astropy: control rooms are offline. Its `Time` would take
    seconds over a batch of dates.
    """
    from astropy.utils.iers import LeapSeconds

    table = LeapSeconds.from_iers_leap_seconds()
    dates = (datetime(int(row["year"]), int(row["month"]), 1, tzinfo=UTC) for row in table)
    return [(date - GPS_EPOCH).total_seconds() for date in dates if date > GPS_EPOCH]
