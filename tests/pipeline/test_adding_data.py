"""Add data over HTTP, as the page does, and with `glitchscope update`."""

import socket

import pandas as pd
import pytest

from tests.support import QUICK, START, Installation, finished, write_strain


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("adding")
    (root / "data" / "K1").mkdir(parents=True)
    whole = write_strain(root / "private.h5", 128, [20, 64, 100])
    for start in (0, 64):
        whole.crop(START + start, START + start + 64).write(root / "data" / "K1" / f"{start}.h5")
    (root / "data" / "out.h5").symlink_to(root / "private.h5")
    (root / "data" / "notes.docx").write_text("hello")
    return root / "data"


@pytest.fixture(scope="module")
def api(folder):
    with Installation(folder.parent / "home", data_folders=folder).serving() as api:
        yield api


def test_browsing_stays_in_the_data_folders(api, folder):
    def browse(**query):
        return api.get("/data/files", params=query)

    assert [item["path"] for item in browse().json()["items"]] == [str(folder)]
    top = browse(path=folder).json()
    assert [(item["name"], item["kind"]) for item in top["items"]] == [
        ("K1", "folder"),
        ("notes.docx", None),
    ]
    inner = browse(path=folder / "K1", offset=1).json()
    assert (top["parent"], inner["parent"], inner["total"]) == (None, str(folder), 2)
    assert [item["name"] for item in inner["items"]] == ["64.h5"]
    assert browse(path=folder / "none").status_code == 404
    for path in (folder / "..", "K1", f"{folder}\0", f"{folder}/{'x' * 999}"):
        assert browse(path=path).status_code == 422


def test_only_files_in_the_data_folders_can_be_given(api, folder):
    for path in (folder.parent / "private.h5", folder / "out.h5", "https://example.invalid/a.h5"):
        for route, name in (("/jobs", "paths"), ("/data/preview", "triggers")):
            answer = api.post(route, json={"kind": "run", name: [str(path)]})
            assert answer.status_code == 422
            assert "outside the data folders" in answer.text or "is a URL" in answer.text
    for body in ({}, {"paths": [str(folder)], "within": ["/"]}, {"gwosc": "K1", "start": "nan"}):
        assert api.post("/jobs", json={"kind": "run", **body}).status_code == 422


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(api):
    with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
        head = f"Host: {api.base_url.netloc.decode()}\r\nContent-Length: {2**30}\r\n\r\n"
        connection.sendall(f"POST /api/v1/data/uploads?name=a.csv HTTP/1.1\r\n{head}".encode())
        assert b" 413 " in connection.recv(1000)


def test_preview_run_upload_and_update(api, folder):
    def submit(**body):
        answer = api.post("/jobs", json=body, params={"author": "night shift"})
        job = finished(api, answer.raise_for_status().json()["id"])
        assert (job["state"], job["error"]) == ("succeeded", None)
        return job

    first = {"kind": "run", "paths": [str(folder / "K1" / "0.h5")]}
    assert api.post("/jobs", json={**first, "kind": "update"}).status_code == 404
    preview = api.post("/data/preview", json={"kind": "run", "paths": [str(folder)]}).json()
    assert [(s["channel"], s["files"], s["seconds"]) for s in preview["strain"]] == [
        ("K1:TEST-STRAIN", 2, 128)
    ]
    assert [file["path"] for file in preview["skipped"]] == [str(folder / "out.h5")]
    refused = api.post("/data/preview", json={**first, "channels": ["K1:NOPE"]})
    assert (refused.status_code, "it has K1:TEST-STRAIN" in refused.text) == (422, True)
    assert api.get("/jobs").json()["items"] == []

    job = submit(**first)
    assert (job["result"]["glitches"], job["simulated"], job["author"]) == (1, False, "night shift")
    again = submit(**first)
    assert (again["run"], again["result"]["outcome"]) == (job["run"], "reused")
    assert submit(kind="update", paths=[str(folder)])["result"]["glitches"] == 2

    table = f"Picked\nGPS time;SNR\n{START + 40},413;8\n".encode()
    uploads = [
        api.post("/data/uploads", params={"name": "../a b.csv"}, content=table) for _ in "12"
    ]
    assert uploads[0].json() == uploads[1].json()
    assert uploads[0].json()["name"] == "a b.csv"
    body = {"kind": "update", "triggers": [uploads[0].json()["path"]]}
    assert api.post("/data/preview", json=body).json()["triggers"] == 1
    submit(**body)
    assert api.post("/data/preview", json=body).json()["outcome"] == "nothing new"
    (item,) = api.get("/glitches", params={"gps": START + 40, "window": 1}).json()["items"]
    assert (item["time"], item["ifo"]) == (1270281658.413, "K1")
    assert api.get(f"/glitches/{item['id']}/qscan.png").is_success
    runs = api.get("/jobs", params={"kind": "run", "before": again["id"]}).json()["items"]
    assert [run["id"] for run in runs] == [job["id"]]


def test_a_server_with_no_data_folders_says_so(empty):
    with empty.serving() as api:
        listing = api.get("/data/files").json()
        assert (listing["items"], "GLITCHSCOPE_DATA_FOLDERS" in listing["note"]) == ([], True)
        assert api.get("/data/files", params={"path": empty.home}).status_code == 422


def test_a_run_of_given_triggers_is_learnt_and_then_updated(empty, strain, tmp_path):
    truth = pd.read_csv(strain / "truth.csv")
    lonely = pd.DataFrame({"time": [1e9 + 0.413], "family": "Blip"})
    pd.concat([truth[::2], lonely]).to_csv(tmp_path / "first.csv", index=False)
    truth[:40].to_csv(tmp_path / "more.csv", index=False)
    summary = empty.call("run", strain, "--triggers", "first.csv", *QUICK).stdout
    assert "No scan: 1 glitch (there is no K1 strain at its time)." in summary
    assert "macro-F1" in summary  # against the table's families
    assert "Run 1 gained 20 glitches: 20 placed" in empty.call("update", "more.csv").stdout
    assert "Nothing new" in empty.call("update", "more.csv").stdout
    catalog = empty.export()
    assert (len(catalog), catalog.time[0]) == (141, 1000000000.413)
    assert catalog.novelty.notna().tolist() == [False] + [True] * 140
