"""Triggers from other tools: with and without strain, restricted to segments, and given twice."""

import gzip
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import uproot
from gwpy.segments import DataQualityDict, DataQualityFlag
from gwpy.table import EventTable
from hypothesis import given
from hypothesis import strategies as st

from glitchscope.catalog.identity import match
from glitchscope.errors import UserError
from glitchscope.scanformat import IMAGES_FILE
from tests.support import START, write_strain


def table(path, times, **columns):
    pd.DataFrame({"time": START + np.array(times), **columns}).to_csv(path, index=False)
    return path


def test_omicron_files_and_their_merged_copy(lab, data):
    folder, merged = data / "triggers" / "omicron-l1", data / "triggers" / "omicron-l1-merged"
    with h5py.File(next(merged.iterdir())) as file:
        expected = np.sort(file["triggers"][()], order="time")
    report = lab.run(triggers=[folder, merged])
    assert (report.triggers, report.dropped[0].count, report.skipped) == (124, 124, [])
    found = lab.glitches()
    for ours, theirs in zip(
        ("time", "frequency", "snr", "q", "start", "end"),
        ("time", "frequency", "snr", "q", "tstart", "tend"),
        strict=True,
    ):
        np.testing.assert_array_equal(found[ours], expected[theirs])
    assert set(zip(found.ifo, found.no_scan, strict=True)) == {
        ("L1", "there is no L1 strain at its time")
    }
    assert lab.coverage(1256655668) == [(0, 2069, None)]  # with the two empty files

    assert lab.run(folder).outcome == "reused"
    assert lab.run(merged, snr_threshold=8).triggers == (expected["snr"] >= 8).sum()
    assert lab.glitches().glitch_id.equals(found.glitch_id)


def test_an_empty_first_file_and_a_broken_one(lab, data, tmp_path):
    files = sorted((data / "triggers" / "omicron-l1").iterdir())
    counts = [len(EventTable.read(path, path="triggers")) for path in files]
    shutil.copy(files[counts.index(0)], tmp_path / "a.h5")
    (tmp_path / "b.h5").write_bytes(files[0].read_bytes()[:3000])
    shutil.copy(files[0], tmp_path / "c.h5")
    report = lab.run(triggers=tmp_path.glob("*.h5"))
    assert (report.glitches, report.trigger_files[0].files) == (counts[0], 2)
    assert [file.path for file in report.skipped] == [str(tmp_path / "b.h5")]
    assert sum(end - start for start, end, _ in lab.coverage()) == 120


def test_old_xml_and_gravity_spy(lab, data, tmp_path):
    (xml,) = (data / "triggers" / "ligolw").iterdir()
    assert lab.run(xml).simulated
    found = lab.glitches()
    assert found.time.tolist() == [1173197715.3125, 1173197716.53125, 1173197717.328125]
    assert found.frequency.tolist() == pytest.approx([35.442371, 43.886951, 57.736])
    assert (found.end - found.start).tolist() == [1, 0.125, 0.5625]

    text = gzip.decompress(xml.read_bytes()).decode()
    (tmp_path / "empty.xml").write_text(re.sub(r'(?s)(Type="Local">).*(</Stream)', r"\1\2", text))
    report = lab.run(tmp_path / "empty.xml", xml)
    assert (report.outcome, report.trigger_files[0].files) == ("reused", 2)

    (csv,) = (data / "triggers" / "gravityspy").iterdir()
    assert lab.run(csv).glitches == 170
    expected = pd.read_csv(csv, engine="pyarrow").sort_values("GPStime")
    found = lab.glitches()[3:]
    assert found[["time", "ifo", "source_id", "reference_label", "q"]].to_numpy().tolist() == (
        expected[["GPStime", "ifo", "id", "label", "Q-value"]].to_numpy().tolist()
    )


def test_root_tiles_are_clustered_across_files(lab, tmp_path):
    parts = {
        0: ([10, 10.02, 10.1, 30, 59.98], [8, 20, 9, 7, 6]),
        60: ([60.03], [11]),
        120: ([], []),
    }
    for start, (offsets, snr) in parts.items():
        time = START + np.array(offsets, float)
        tiles = {"time": time, "tstart": time - 0.01, "tend": time + 0.01}
        tiles |= {"snr": np.array(snr, float), "frequency": np.array(snr, float) * 10}
        live = {"start": np.array([START + start], float), "end": np.array([START + start + 60.0])}
        with uproot.recreate(tmp_path / f"K1-STRAIN_OMICRON-{START + start}-60.root") as file:
            for name, columns in (("triggers", tiles), ("segments", live)):
                if start == 60:
                    file[name] = columns  # whatever uproot now writes by default
                else:
                    file.mktree(name, dict.fromkeys(columns, "f8"))
                    if len(next(iter(columns.values()))):
                        file[name].extend(columns)
    report = lab.run(triggers=[tmp_path])
    found = lab.glitches()
    assert found.time.tolist() == [START + 10.02, START + 30, START + 60.03]
    assert (found.frequency.tolist(), set(found.ifo)) == ([200, 70, 110], {"K1"})
    np.testing.assert_allclose(found.end - found.start, [0.12, 0.02, 0.07], atol=1e-6)
    assert (report.dropped[0].count, lab.coverage()) == (3, [(0, 180, None)])


def test_triggers_replace_the_search_and_say_why_they_have_no_scan(lab, tmp_path):
    write_strain(tmp_path / "a.h5", 120, [20.413, 30, 100], gap=(50, 60))
    times = [1, 20.413, 55, 100, 500]
    lab.run(tmp_path / "a.h5", triggers=[table(tmp_path / "times.csv", times)])
    found = lab.glitches()
    assert [f"{time!r}"[-6:] for time in found.time[1:2]] == ["38.413"]
    assert found.no_scan.fillna("").tolist() == [
        "it is within 2 s of the edge of the strain",
        "",
        "its strain has a gap: no data (NaN)",
        "",
        "there is no K1 strain at its time",
    ]
    assert [reason for *_, reason in lab.coverage()] == ["outside the livetime of the triggers"]
    (path,) = lab.table("SELECT path FROM shard WHERE start > 0").path
    scans = np.load(lab.catalog.home / path / IMAGES_FILE)
    assert (len(scans), found.slot[found.no_scan.isna()].tolist()) == (2, [0, 1])
    for scan in scans:  # the blip is in the middle
        assert abs(scan[0].max(0).astype(int).argmax() - 112) < 8

    lab.run(tmp_path / "a.h5")  # our own search meets the same glitches
    searched = lab.glitches().set_index("glitch_id").snr.dropna()
    assert len(searched) == 3
    assert set(searched.index) > set(found.glitch_id[found.no_scan.isna()])


def test_omicron_triggers_get_scans_from_their_strain(lab, data):
    folder = data / "triggers" / "omicron-with-strain"
    report = lab.run(folder, triggers=[folder])
    assert (report.glitches, report.without_scans, report.skipped) == (29, [], [])
    assert (2, 254, None) in lab.coverage(1234567890)


def test_a_detector_is_asked_for_only_if_it_is_in_doubt(lab, tmp_path):
    for ifo in ("H1", "L1"):
        write_strain(tmp_path / f"{ifo}.h5", 40, [], channel=f"{ifo}:STRAIN")
    times = table(tmp_path / "times.csv", [20])
    with pytest.raises(UserError, match="choose with --detector: H1 or L1"):
        lab.run(tmp_path, triggers=[times])
    lab.run(tmp_path, triggers=[times], detector="l1")
    assert lab.glitches()[["ifo", "no_scan"]].to_numpy().tolist() == [["L1", None]]


def test_only_the_strain_channel_of_an_omicron_folder_is_taken(lab, tmp_path):
    table(tmp_path / "K1-PEM_MIC_OMICRON-0-60.csv", [10])
    table(tmp_path / "K1-PEM_SEIS_OMICRON-0-60.csv", [20])
    with pytest.raises(UserError, match="--channel: K1:PEM_MIC, K1:PEM_SEIS"):
        lab.run(tmp_path)
    table(tmp_path / "K1-DAC_STRAIN_OMICRON-0-60.csv", [30])
    assert (len(lab.run(tmp_path).skipped), lab.times()) == (2, [30])
    lab.run(tmp_path, channels=["K1:PEM-MIC"])
    assert lab.times() == [10, 30]


def test_row_numbers_as_ids_do_not_join_different_glitches(lab, tmp_path):
    lab.run(table(tmp_path / "a.csv", [10, 20], id=[1, 2]))
    lab.run(table(tmp_path / "b.csv", [20.5, 300], id=[2, 1]))
    assert lab.glitches().glitch_id.tolist() == [1, 2, 4]


def test_segments_restrict_the_search_and_keep_wild_data_out(lab, tmp_path):
    series = write_strain(tmp_path / "tame.h5", 300, [30, 110, 139, 200, 260])
    series.value[140 * 1024 + 4000 : 195 * 1024] *= 1e4  # out of lock
    series.write(tmp_path / "wild.h5")
    flags = DataQualityDict()
    for name, active in (("K1:LOCKED:1", [(100, 143), (196, 250)]), ("K1:VETO:1", [(0, 50)])):
        flags[name] = DataQualityFlag(name, active=np.add(active, START).tolist())
    flags.write(tmp_path / "flags.xml", format="ligolw")
    segments = [tmp_path / "flags.xml"]
    with pytest.raises(UserError, match="choose with --flag: K1:LOCKED, K1:VETO"):
        lab.run(tmp_path / "wild.h5", segments=segments)
    report = lab.run(tmp_path / "wild.h5", segments=segments, flags=["K1:LOCKED"])
    assert (lab.times(), report.segments, report.segment_seconds) == ([110, 139, 200], 2, 97)
    assert [span[:2] for span in lab.coverage() if span[2] is None] == [(102, 141), (198, 248)]
    assert lab.coverage()[0] == (0, 100, "outside the segments")

    times = table(tmp_path / "K1.csv", [30, 110, 143])
    assert lab.run(times, segments=segments, flags=["K1:LOCKED:1"]).triggers == 1
    with pytest.raises(UserError, match="No triggers are left: 3 outside the times asked for"):
        lab.run(times, start="2021-01-01")


@given(*[st.lists(st.integers(0, 60), max_size=12, unique=True)] * 2)
def test_matching_takes_the_closest_pairs_first(new, old):
    times, known = np.array(new) * 0.07, np.sort(old) * 0.07 + 0.01
    pairs = [(abs(k - t), i, j) for i, t in enumerate(times) for j, k in enumerate(known)]
    expected = {}
    for distance, i, j in sorted(pairs):
        if distance < 0.1 and i not in expected and j not in expected.values():
            expected[i] = j
    nothing = np.full(len(times), np.nan)
    assert dict(zip(*match(times, nothing, nothing, known), strict=True)) == expected


def test_a_bad_file_or_link_does_not_cost_a_folder_of_tables(lab, tmp_path):
    (folder := tmp_path / "tables").mkdir()
    table(folder / "a.csv", [10]), table(folder / "b.csv", [20])
    (folder / "c.csv").symlink_to("gone")
    (folder / "d.txt").write_bytes(b"\xb0\xff")
    assert [file.path[-5:] for file in lab.run(folder).skipped] == ["c.csv", "d.txt"]
    assert lab.times() == [10, 20]


def test_a_line_that_was_cut_off_is_no_trigger_of_1980(lab, tmp_path):
    path = table(tmp_path / "a.csv", [10, 20, 30], snr=[8, 9, 10])
    path.write_text(path.read_text() + str(START)[:9])
    assert f"'{str(START)[:9]}' on line 5" in lab.run(path).dropped[0].reason
    assert lab.times() == [10, 20, 30]


def test_a_trigger_in_two_files_has_what_each_knows(lab, tmp_path):
    measured = table(tmp_path / "a.csv", [10.4132, 20.4128, 30], snr=[8, 9, 10])
    named = table(tmp_path / "b.csv", [10.413, 20.413], label=["Blip", "Line"])
    lab.run(measured, named)
    found = lab.glitches()
    assert found.snr.tolist() == [8, 9, 10]
    assert found.reference_label.fillna("").tolist() == ["Blip", "Line", ""]
