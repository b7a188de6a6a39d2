"""Tables and segment lists as people save or type them."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from gwpy.segments import DataQualityDict, DataQualityFlag, SegmentList
from hypothesis import given
from hypothesis import strategies as st

from glitchscope.files import intervals, tables
from glitchscope.files.errors import UnreadableError
from glitchscope.files.segments import read_segments
from glitchscope_worker.readers.triggers import read_triggers

TIMES = [1270281648.413, 1270281718.5]
CLEAN = "time,frequency,snr\n1270281648.413,1234.5,25.25\n1270281718.5,33,9.5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def saved(folder, text, name="table.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        "\ufeff" + CLEAN,
        "GPS times of blips, by time\n\n" + CLEAN,
        "Time,12:30\nExported by,a script\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n\n \n"),
        CLEAN.replace("time,frequency,snr", " GPS Time ,Peak_Frequency (Hz),SNR"),
        CLEAN.replace("time", "Event-Time").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        CLEAN.replace(",", "   ").replace("time", "# peak time"),
        CLEAN.replace(",", " ").partition("\n")[2],
        CLEAN.replace("1234.5", '"1,234.5"').replace("1270281718.5", '"1,270,281,718.5"'),
        CLEAN.replace("1270281718.5", "2020-04-07 17:01:40.5 JST"),
        CLEAN.replace("1270281648.413", "1.270281648413e9"),
        CLEAN + CLEAN.partition("\n")[0],
        "\ufeffsep=;\nBlips;;\n;;\n"
        + SEMICOLONS.replace("1234,5", "1.234,5").replace("time", "PEAK TIME"),
        SEMICOLONS.replace("1234,5", "1\u00a0234,5"),
        "# time-clustered triggers, dt = 0.1s\n# peak time [GPS]\n# peak frequency [Hz]\n"
        "# SNR [-]\n1270281648.4130 1234.50 25.25 \n1270281718.5000 33.00 9.50 \n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(19),
)
def test_an_ordinary_variation_gives_the_same_triggers(tmp_path, text):
    rows = read_triggers(saved(tmp_path, text)).rows
    assert rows.to_dict("list") == {"time": TIMES, "frequency": [1234.5, 33], "snr": [25.25, 9.5]}


@pytest.mark.parametrize(
    "text",
    [
        "1270281648.413\n\n1270281718.5",
        "Times to look at\nGPS 1270281648.413\n1,270,281,718.5\n",
        "# two blips\n1270281648.413  # the loud one\n1270281718.5\n",
        "gps\n1270281648,413\n1270281718,5\n",
        "time,gps\n2020-04-07 08:00:30,1270281648.413\n2020-04-07 08:01:40,1270281718.5\n",
        "2020-04-07 08:00:30.413\n2020-04-07T08:01:40.5Z\n",
    ],
    ids=range(6),
)
def test_a_list_of_times(tmp_path, text):
    assert read_triggers(saved(tmp_path, text)).rows.time.tolist() == TIMES


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1270281648,413\n", "may be one number or two"),
        ("time,snr\n1270281648,413,9,5\n", "has 4 cells on line 2"),
        ('time,frequency\n1270281648,"1,234"\n', "may mark decimals or thousands"),
        ("time,snr,Time\n1270281648,9,1270281649\n", "two columns headed"),
        ("gps,peak time\n1270281648,1270281700\n", "two columns of times"),
        ("time\n07/04/2020\n", "day and month could be either way round"),
        ("time\n1270281648413\n", "must be GPS seconds"),
        ("time\n1.27028E+09\n1.27028E+09\n", "a spreadsheet rounded"),
        ("when,snr\n1270281648,9\n", "no column headed"),
        ("t0 snr f\n1270281648 9 100\n", "no column headed"),
        ("1270281648 1270281700 52\n", "looks like a segment list"),
        ("1270281648 1270281700\n1270281800 1270281900\n", "2 columns"),
        ("2.1e-19\n-1.3e-19\n", "lacks GWOSC's header"),
        ("", "is empty"),
        ("time,label\n1270281648,Düse\n".encode("latin-1"), "not UTF-8"),
        (b"PK\x03\x04", "save the table as CSV"),
    ],
    ids=range(16),
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(UnreadableError, match=f"table.csv .*({words})"):
        read_triggers(saved(tmp_path, text))


def test_bad_cells_are_told_and_text_stays_text(tmp_path):
    text = "time,snr,label,id\n1270281648,n/a,NA,007\nsoon,9,x,1\n1270281718,9,散乱光,1e3\n"
    file = read_triggers(saved(tmp_path, text))
    assert file.rows.reference_label.tolist() == ["NA", "散乱光"]
    assert file.rows.source_id.tolist() == ["007", "1e3"]
    assert file.dropped == {"no GPS time in table.csv, such as 'soon' on line 3": 1}
    assert "line 2 has 'n/a'" in file.notes[0]


def test_parquet_and_float32_times(tmp_path):
    frame = pd.DataFrame({"GPS Time": TIMES, "snr": np.float32([7.6, 9.5]), "id": [7, 8]})
    frame.to_parquet(tmp_path / "a.parquet")
    rows = read_triggers(tmp_path / "a.parquet").rows
    assert rows.to_dict("list") == {"time": TIMES, "snr": [7.6, 9.5], "source_id": ["7", "8"]}
    frame.astype("float32").to_parquet(tmp_path / "a.parquet")
    with pytest.raises(UnreadableError, match="steps of 128 s"):
        read_triggers(tmp_path / "a.parquet")


def test_a_table_past_the_limits_is_refused(tmp_path, monkeypatch):
    path = saved(tmp_path, CLEAN)
    with path.open("ab") as file:
        file.truncate(tables.MOST_BYTES + 1)  # sparse
    with pytest.raises(UnreadableError, match="a table may be 4,096 MB"):
        read_triggers(path)
    with pytest.raises(UnreadableError, match="a line of over a million"):
        read_triggers(saved(tmp_path, gzip.compress(b"1" * 2**21)))
    monkeypatch.setattr(tables, "MOST_BYTES", 2**20)
    with pytest.raises(UnreadableError, match="a table may be 1 MB"):
        read_triggers(saved(tmp_path, gzip.compress(b"\n" * 2**21)))
    monkeypatch.setattr(tables, "MOST_ROWS", 1)
    with pytest.raises(UnreadableError, match="which is the limit"):
        read_triggers(saved(tmp_path, CLEAN))


SEGMENTS = [[1270281618.25, 1270281700], [1270281800, 1270281900]]


@pytest.mark.parametrize(
    "text",
    [
        "1270281618.25 1270281700\n1270281800 1270281900\n\n",
        "1270281800\t1270281900\t100\n1270281618.25\t1270281700\t81.75\n",
        "# seg start stop duration\n0 1270281618.25 1270281700 81.75\n1 1270281800 1270281900 100",
        "1270281618.25,1270281700\n1270281800,1270281850\n1270281840,1270281900\n",
        "\ufeffLocks\nGPS Start;Duration\n1270281618,25;81,75\n1270281800;100\n",
        "start,end\n2020-04-07 08:00:00.25,2020-04-07 08:01:22\n1270281800,1270281900\n",
        json.dumps(SEGMENTS),
    ],
    ids=range(7),
)
def test_segments_as_text(tmp_path, text):
    (flag,) = read_segments(saved(tmp_path, text))
    assert flag.active.tolist() == SEGMENTS


@pytest.mark.parametrize("name", ["a.xml", "a.xml.gz", "a.json", "a.h5"])
def test_segments_that_gwpy_wrote(tmp_path, name):
    written = DataQualityFlag("K1:LOCKED:1", active=SEGMENTS, known=[(1270281600, 1270282000)])
    written.write(tmp_path / name, format="ligolw" if "xml" in name else None)
    (flag,) = read_segments(tmp_path / name)
    assert (flag.name, flag.ifo, flag.active.tolist()) == ("K1:LOCKED:1", "K1", SEGMENTS)
    assert flag.known.tolist() == [[1270281600, 1270282000]]


def test_segment_xml_without_nanosecond_columns(tmp_path):
    columns = "".join(
        f'<Column Name="segment:{name}" Type="int_4s"/>' for name in ("start_time", "end_time")
    )
    text = (
        f'<?xml version="1.0"?><LIGO_LW><Table Name="segment:table">{columns}'
        '<Stream Delimiter="," Name="segment:table" Type="Local">1270281800,1270281900</Stream>'
        "</Table></LIGO_LW>"
    )
    (flag,) = read_segments(saved(tmp_path, text, "a.xml"))
    assert flag.active.tolist() == SEGMENTS[1:]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1270281700 1270281618\n", "in order"),
        ("1270281618 1270281700 5\n", "duration on line 1"),
        ("start,end\n1270281618,soon\n", "'soon' as the end on line 2"),
        ("1270281618 1270281700\n1270281800\n", "has 1 cells on line 2"),
        ('{"known": []}', "no list of 'active'"),
        ("<LIGO_LW><Table", "cannot be read"),
    ],
    ids=range(6),
)
def test_a_wrong_segment_list_is_refused(tmp_path, text, words):
    with pytest.raises(UnreadableError, match=words):
        read_segments(saved(tmp_path, text))


def test_the_real_segment_lists_agree_with_gwpy(data):
    path = data / "segments" / "o3gk_K1_times.dat"
    (flag,) = read_segments(path)
    assert len(flag.active) == 155
    np.testing.assert_array_equal(
        flag.active, np.array(SegmentList.read(path, format="segwizard"), float)
    )
    path = data / "segments" / "X1-GWPY_TEST_SEGMENTS-0-10.xml.gz"
    expected = {
        n: np.array(f.active, float).tolist()
        for n, f in DataQualityDict.read(path, format="ligolw").items()
    }
    assert {flag.name: flag.active.tolist() for flag in read_segments(path)} == expected


pairs = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted).map(tuple))


@given(pairs, pairs)
def test_intervals_agree_with_the_field_library(first, second):
    a, b = (SegmentList(p for p in side if p[0] < p[1]).coalesce() for side in (first, second))
    ours = intervals.union(first), intervals.union(second)
    assert intervals.intersection(*ours).tolist() == list(map(list, a & b))
    assert intervals.difference(*ours).tolist() == list(map(list, a - b))
