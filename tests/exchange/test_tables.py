"""Tables, read back by pandas and gwpy, and as labels by another installation."""

import io
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from gwpy.table import EventTable

from glitchscope.export.output import replacing
from tests.support import START

NAMES = ["=1+1", "'tis", "'=x", "散乱光", 'a,"b";c', "NA", "#1", None]
GLITCHES = [("K1", 10 * index + 0.413, name) for index, name in enumerate(NAMES, 1)]
UNLABELLED = [(ifo, time + 0.01, None) for ifo, time, _ in reversed(GLITCHES)]


def labels_of(api):
    return [glitch["label"] for glitch in api.get("/glitches").json()["items"]]


def send(api, content, **options):
    return api.post("/imports/labels", files={"file": ("mine.csv", content)}, params=options)


@pytest.mark.parametrize(("kind", "ending"), [("csv",) * 2, ("parquet",) * 2, ("hdf5", "h5")])
def test_pandas_and_gwpy_read_every_value(make_api, tmp_path, kind, ending):
    api, path = make_api(GLITCHES), tmp_path / f"table.{ending}"
    path.write_bytes(api.get("/exports/table", params={"format": kind}).content)
    expected = pd.DataFrame(api.get("/glitches").json()["items"]).drop(columns="offset")
    table = EventTable.read(path, **({"format": "ascii.csv"} if kind == "csv" else {}))
    if kind == "hdf5":
        with h5py.File(path) as file:
            frame = pd.DataFrame(file["glitches"][()])
        frame["label"] = frame["label"].str.decode("utf-8")
    else:
        frame = pd.read_csv(path, keep_default_na=False) if kind == "csv" else pd.read_parquet(path)
    names = [name or "" for name in NAMES]
    if kind == "csv":
        names[:3] = ["'=1+1", "''tis", "''=x"]
    assert table.colnames == list(frame) == list(expected)
    assert list(frame["label"]) == names
    assert list(table["label"])[:-1] == names[:-1]
    assert frame["time"][0] == START + 10.413
    for column in ("id", "time", "snr", "frequency"):
        assert list(table[column]) == list(expected[column])
        np.testing.assert_allclose(frame[column], expected[column], rtol=1e-15)


@pytest.mark.parametrize("kind", ["csv", "tsv", "parquet", "hdf5", "spreadsheet"])
def test_labels_reach_another_installation_once_and_can_be_undone(make_api, kind):
    source, target = make_api(GLITCHES), make_api(UNLABELLED, "other")
    if kind == "spreadsheet":
        frame = pd.read_csv(io.BytesIO(source.get("/exports/table").content), keep_default_na=False)
        frame["time"] = frame["time"].round().astype(int)
        content = frame.to_csv(sep=";", decimal=",", index=False).encode("utf-8-sig")
    else:
        content = source.post("/exports/table", params={"format": kind}).content
    assert send(target, content, dry_run=True).json()["labelled"] == 7
    assert labels_of(target) == [None] * 8
    first, second = send(target, content).json(), send(target, content).json()
    assert labels_of(target) == NAMES
    assert (first["labelled"], first["blank"], first["unmatched"]) == (7, 1, 0)
    assert (second["unchanged"], second["event"]) == (7, None)
    target.post(f"/label-events/{first['event']}/undo").raise_for_status()
    assert labels_of(target) == [None] * 8


def test_doubtful_rows_are_reported_and_left_out(make_api):
    api = make_api([("K1", 1.2, "Old"), ("K1", 5.2, None), ("K1", 9.2, None), ("L1", 9.2, None)])
    rows = [(1.2, "New"), (5.2, "A"), (5.2, "B"), (9.2, "Either"), (70.2, "Lost")]
    content = "GPS time,Label\n" + "".join(f"{START + time},{name}\n" for time, name in rows)
    result = send(api, content).json()
    assert (result["conflicting"], result["unmatched"], result["labelled"]) == (3, 2, 0)
    assert [problem["line"] for problem in result["problems"]] == [2, 3, 4, 5, 6]
    assert send(api, content, overwrite=True).json()["overwritten"] == 1
    assert labels_of(api) == ["New", None, None, None]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,label\n1,Blip\n", "no column headed 'time' or 'source_id'"),
        ("time,label\n1.27E+09,Blip\n", "times cut to a few digits"),
        (b"\x89HDF broken", "cannot be read"),
    ],
)
def test_a_useless_table_is_refused_by_name(make_api, content, words):
    answer = send(make_api(GLITCHES), content)
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("mine.csv")
    assert words in answer.json()["detail"]


def test_names_stay_text_and_a_mistyped_one_is_refused(make_api):
    api = make_api([*GLITCHES, ("K1", 200, "<img src=x> $x^$")])
    answer = api.post("/exports/table", json={"family": ['a,"b";c']})
    assert answer.headers["content-disposition"].endswith('"glitchscope-a_b_c-glitches.csv"')
    assert api.post("/exports/table", json={"family": ["Blpi"]}).status_code == 404
    page = api.post("/exports/report").text
    assert "&lt;img src=x&gt; $x^$" in page
    assert "Simulated data" in page
    assert page.count("<img ") == page.count('src="data:image/png') == 2


def test_a_failure_leaves_the_old_file(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:  # noqa: PT012
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_trained_run_gives_its_latents_and_every_figure(trained_api, trained):
    def table(kind):
        options = {"format": kind, "latents": True}
        return io.BytesIO(trained_api.get("/exports/table", params=options).content)

    query = "SELECT latent FROM embedding JOIN trigger t ON t.id = trigger_id ORDER BY t.time"
    stored = [np.frombuffer(row[0], "<f4") for row in trained.query(query)]
    for frame in (pd.read_csv(table("csv")), pd.read_parquet(table("parquet"))):
        np.testing.assert_array_equal(frame.filter(like="latent_").astype("f4"), stored)
    with h5py.File(table("hdf5")) as file:
        np.testing.assert_array_equal(file["latents"], stored)

    answer = trained_api.post("/exports/report", params={"format": "zip"})
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    drawn = {name.rpartition("-")[2] for name in archive.namelist() if "/figures/" in name}
    wanted = "map scans glitchgram distributions losses reconstructions sweep silhouettes"
    assert drawn == {f"{name}.{kind}" for name in wanted.split() for kind in ("png", "pdf")}
    assert b"--epochs 3" in archive.read("glitchscope-all-report/report.html")


@pytest.mark.parametrize("way", ["link", "virtual"])
def test_an_upload_cannot_point_at_a_file_on_the_server(make_api, tmp_path, way):
    api, outside, upload = make_api(UNLABELLED), tmp_path / "outside.h5", tmp_path / "upload.h5"
    rows = np.array([(START + 10.413, b"Private")], [("time", "f8"), ("label", "S8")])
    with h5py.File(outside, "w") as file:
        file["glitches"] = rows
    with h5py.File(upload, "w") as file:
        if way == "link":
            file["glitches"] = h5py.ExternalLink(outside, "glitches")
        else:
            layout = h5py.VirtualLayout(rows.shape, rows.dtype)
            layout[:] = h5py.VirtualSource(outside, "glitches", rows.shape)
            file.create_virtual_dataset("glitches", layout)
    flags = {"files": (f"K1-HVETO_SEGMENTS-{START}-1000.h5", upload.read_bytes())}
    for answer in (send(api, upload.read_bytes()), api.post("/imports/hveto", files=flags)):
        assert answer.status_code == 422
        assert "keeps glitches in another file" in answer.text


@pytest.mark.parametrize(
    "cells",
    [
        {"peak_time": START + 10, "event_time": START + 10.9},
        {"peak_time": START + 10, "peak_time_ns": 900_000_000},
        {"time": "2020-04-07 08:00:10.9"},
    ],
)
def test_labels_go_by_the_whole_time_however_it_is_written(make_api, cells):
    api = make_api([("K1", 10.1, None), ("K1", 10.9, None)])
    send(api, pd.DataFrame([cells | {"label": "Blip"}]).to_csv(index=False))
    assert labels_of(api) == [None, "Blip"]
