import pytest
from gwpy.time import from_gps
from hypothesis import given
from hypothesis import strategies as st

from glitchscope.errors import UserError
from glitchscope.times import parse_time, utc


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
