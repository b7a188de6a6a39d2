"""Segments and the hveto bundle, read by gwpy and hveto, and hveto's results coming back."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gwpy.io.cache import read_cache
from gwpy.segments import DataQualityDict, DataQualityFlag, Segment, SegmentList
from gwpy.table import Table

from glitchscope.export.flag_files import ligolw
from glitchscope.export.flags import Flag
from glitchscope.export.report.style import PALETTE, SHADES
from tests.support import START

GLITCHES = [
    ("K1", 10.413, "Blip"),
    ("K1", 11.1, "Blip"),
    ("K1", 11.5, "Line"),
    ("K1", 500, "Line"),
    ("K1", 999.9, "Blip"),
    ("L1", 10.413, "Line"),
]
BLIPS = {"family": ["Blip"]}


@pytest.mark.parametrize(
    ("kind", "name"), [("ligolw", "a.xml"), ("dqsegdb", "a.json"), ("segwizard", "a.txt")]
)
def test_gwpy_reads_segments(make_api, tmp_path, kind, name):
    options = {"format": kind, "before": 1, "after": 0.5}
    answer = make_api(GLITCHES).post("/exports/segments", json=BLIPS, params=options)
    (path := tmp_path / name).write_bytes(answer.content)
    if kind == "segwizard":
        active = SegmentList.read(path)
    else:
        flag = DataQualityFlag.read(path)
        active = flag.active
        assert flag.name == "K1:GLITCHSCOPE-BLIP_INFORMATIONAL:1"
        assert list(map(tuple, flag.known)) == [(START, START + 1000)]
    expected = START + np.array([[9.413, 11.6], [998.9, 1000]])
    assert [list(map(float, segment)) for segment in active] == expected.tolist()
    assert b"Informational only" in answer.content


def test_ligolw_keeps_any_text_and_an_empty_flag(tmp_path):
    known, text = START + np.array([[0, 10.000001]]), 'A "glitch", \\ <&> 散乱光\\'
    active = START + np.array([[1.25, 2], [3, 4]])
    flags = [Flag("K1:A:1", text, known, active), Flag("L1:B:2", "", known, active[:0])]
    for some in (flags, flags[1:]):
        (path := tmp_path / "flags.xml").write_bytes(ligolw(some))
        found = DataQualityDict.read(path, gpstype=float)
        assert sorted(found) == [flag.name for flag in some]
        for flag in some:
            assert list(map(list, found[flag.name].known)) == flag.known.tolist()
            assert list(map(list, found[flag.name].active)) == flag.active.tolist()
        definers = Table.read(path, "segment_definer", columns=["comment"], format="ligolw")
        assert list(definers["comment"]) == [flag.description for flag in some]


def test_the_preview_counts_what_else_would_be_lost(make_api):
    api = make_api(GLITCHES)
    answer = api.post("/exports/segments/preview", json=BLIPS, params={"before": 1, "after": 0.5})
    (flag,) = answer.json()["items"]
    assert flag["dead_time"] == pytest.approx(3.287 / 1000)
    assert flag["efficiency"] == 4 / 5
    assert {each["name"]: each["efficiency"] for each in flag["families"]} == {
        "Blip": 1,
        "Line": 0.5,
    }
    both = api.post("/exports/segments", params={"format": "segwizard"})
    assert len(zipfile.ZipFile(io.BytesIO(both.content)).namelist()) == 2
    assert api.post("/exports/segments", json={"snr_min": 1e6}).status_code == 409


def test_hveto_reads_every_trigger(make_api, hveto, tmp_path, monkeypatch):
    answer = make_api(GLITCHES).post("/exports/hveto", json=BLIPS)
    zipfile.ZipFile(io.BytesIO(answer.content)).extractall(tmp_path / "any where")
    monkeypatch.chdir(tmp_path / "any where" / "glitchscope-blip-hveto")
    config = hveto.config.HvetoConfigParser(ifo="K1")
    config.read(["K1-hveto.ini"])
    flags = DataQualityDict.read(["K1-segments.xml"], gpstype=float)
    triggers = hveto.triggers.get_triggers(
        config.get("primary", "channel"),
        config.get("primary", "trigger-generator"),
        flags[config.get("segments", "analysis-flag")].active,
        cache=read_cache("K1-primary.lcf"),
        snr=config.getfloat("primary", "snr-threshold"),
        frange=config.getfloats("primary", "frequency-range"),
        format=None,
    )
    offsets = np.array([10.413, 11.1, 999.9])
    assert list(triggers["time"]) == list(START + offsets)
    assert list(triggers["snr"]) == list(7.5 + offsets / 1e4)
    assert list(triggers["frequency"]) == list(12 + offsets / 7)


@pytest.mark.parametrize("form", ["zip", "json", "txt"])
def test_the_earliest_round_is_the_witness(make_api, hveto, tmp_path, form):
    api, folder = make_api(GLITCHES), tmp_path / "results"
    (folder / "segments").mkdir(parents=True)
    for number, vetoes in {1: [(10, 11.1)], 2: [(11, 12), (999, 1000)]}.items():
        name = f"segments/K1-HVETO_VETO_SEGS_ROUND_{number}-{START}-1000.txt"
        segments = SegmentList([Segment(START + start, START + end) for start, end in vetoes])
        hveto.segments.write_ascii(folder / name, segments)
    rounds = [{"round": 1, "name": "K1:PEM-B"}, {"round": 2, "name": "K1:ASC-A"}]
    summary = {"ifo": "K1", "gpsstart": START, "gpsend": START + 1000, "rounds": rounds}
    (folder / "summary-stats.json").write_text(json.dumps(summary))
    (folder / "summary-stats.txt").write_text("#N winner window\n1 K1:PEM-B 1\n2 K1:ASC-A 1\n")
    paths = [*folder.glob("segments/*"), folder / f"summary-stats.{form}"]
    if form == "zip":
        paths = [Path(shutil.make_archive(folder, "zip", folder))]
    files = [("files", (path.name, path.read_bytes())) for path in paths]

    assert api.post("/imports/hveto", files=files).json()["added"] == 4
    assert api.post("/imports/hveto", files=files).json()["unchanged"] == 4
    seen = api.get("/runs/current/witnesses").json()
    channels = [each["channel"] for each in seen["channels"]] + [None]
    column = np.frombuffer(api.get("/runs/current/witnesses/column").content, "<i4")
    first, second = "K1:PEM-B", "K1:ASC-A"
    assert [channels[i] for i in column] == [first, first, second, None, second, None]
    assert [each["share"] for each in seen["families"][0]["channels"]] == [2 / 3, 1 / 3]
    assert api.post("/imports/hveto", files={"files": ("a.txt", "x")}).status_code == 422


def test_the_report_has_the_pages_colours():
    source = (Path(__file__).parents[2] / "frontend/src/clusters/palette.ts").read_text()
    assert re.findall(r'"(#\w{6})",', source)[: len(PALETTE)] == PALETTE
    assert json.loads(re.search(r"SHADES = (\[.*\])", source)[1]) == SHADES
