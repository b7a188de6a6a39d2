import pytest
from astropy.time import Time
from gwpy.time import from_gps
from hypothesis import given
from hypothesis import strategies as st

from glitchscope.errors import UserError
from glitchscope.times import local, parse_time, utc


@pytest.mark.parametrize(
    "text",
    [
        "1270281618",
        " 1270281618.0 ",
        "1.270281618e9",
        "1,270,281,618",
        "GPS 1270281618",
        "2020-04-07 08:00:00",
        "2020-04-07T08:00:00Z",
        "April 7 2020 08:00 UTC",
        "2020-04-07T17:00:00+09:00",
        "2020-04-07 17:00 UTC+9",
        "2020-04-07 17:00:00 JST+0900",
        "2020/04/07 17:00:00 JST",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text) == 1270281618


@pytest.mark.parametrize(
    "text",
    [
        "07/04/2020",
        "1270281618,25",
        "nan",
        "S200415a",
        "Tue 07/04/2020 08:00",
        "2020-04-07T17:00:00 09:00",
        "",
        "-5",
        "08:00",
        "April 7",
        "1970-01-01",
        "2020-04-07 08:00 CST",
    ],
)
def test_what_is_ambiguous_is_refused(text):
    with pytest.raises(UserError):
        parse_time(text)


@given(st.integers(0, 1_400_000_000_000))
def test_dates_agree_with_gwpy_and_come_back(milliseconds):
    gps = milliseconds / 1000
    if ":60." not in (date := utc(gps)):
        assert date[:19] == from_gps(milliseconds // 1000).isoformat()[:19]
        assert parse_time(date) == pytest.approx(gps, abs=1e-5)


@pytest.mark.parametrize("leap", [46828800, 1025136015, 1167264017])
def test_dates_agree_with_astropy_around_leap_seconds(leap):
    for gps in (leap - 0.5, leap, leap + 0.25, leap + 1, leap + 1e7):
        assert utc(gps) == f"{Time(gps, format='gps').utc.isot}Z"
        assert parse_time(utc(gps)) == gps


def test_local_time_follows_the_detector_and_the_season():
    assert local(1270281618.413, "K1") == "2020-04-07T17:00:00.413+09:00"
    assert local(1270281618, "L1") == "2020-04-07T03:00:00.000-05:00"
    assert local(1261872018, "H1") == "2019-12-31T16:00:00.000-08:00"
    assert local(1270281618, "X1") is None


@pytest.mark.parametrize(
    "text", ["2020-04-07 00:00 jst", "2020/04/07 0:00:00 (JST)", "2020-04-07 JST"]
)
def test_a_zone_is_read_however_it_is_typed(text):
    assert parse_time(text) == 1270281618 - 17 * 3600
