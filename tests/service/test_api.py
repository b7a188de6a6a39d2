"""The REST API, on a real server."""

import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import silhouette_samples

CSV_COLUMNS = (
    "id ifo time frequency snr cluster label suggested_label novelty reference_label source_id"
)


@pytest.fixture(scope="module")
def api(module_trained_on_both):
    with module_trained_on_both.serving() as client:
        client.installation = module_trained_on_both
        yield client


def column(api, name, dtype):
    return np.frombuffer(api.get(f"/runs/current/columns/{name}").content, dtype)


def clusters(api):
    return api.get("/runs/current/clusters").json()["items"]


def test_lookup_by_time_gives_the_rows_of_the_export(api):
    catalog = api.installation.export()
    assert set(CSV_COLUMNS.split()) <= set(catalog.columns)
    row = catalog.iloc[100]
    answer = api.get("/glitches", params={"gps": row.time + 0.5, "window": 40}).json()
    assert (answer["gps"], answer["coverage"]) == (row.time + 0.5, "analysed")
    near = catalog[(catalog.time - row.time - 0.5).abs() <= 40]
    assert sorted(item["id"] for item in answer["items"]) == sorted(near.id)
    assert answer["items"][0].pop("offset") == -0.5
    assert answer["items"][0] == pytest.approx(row.replace({np.nan: None}).to_dict(), abs=1e-6)
    assert api.get("/glitches", params={"gps": answer["utc"]}).json()["items"][0]["id"] == row.id


def test_columns_match_the_export_and_can_be_cached(api):
    catalog = api.installation.export().set_index("id").loc[column(api, "id", "<u4")]
    np.testing.assert_allclose(column(api, "time", "<f8"), catalog.time, rtol=0, atol=1e-6)
    np.testing.assert_array_equal(column(api, "cluster", "<i4"), catalog.cluster.fillna(-1))
    assert np.isfinite(column(api, "position", "<f4").reshape(len(catalog), 3)).all()
    tag = {"If-None-Match": api.get("/runs/1/columns/position").headers["ETag"]}
    assert api.get("/runs/1/columns/position", headers=tag).status_code == 304


def test_scans_are_viridis_images(api):
    images = [api.get("/glitches/1/qscan.png", params={"duration": d}) for d in (0.5, 1, 2, 4)]
    assert len({image.content for image in images}) == 4
    image = Image.open(io.BytesIO(images[0].content)).convert("RGB")
    assert image.size == (224, 224)
    assert {(68, 1, 84), (253, 231, 37)} <= {colour for _, colour in image.getcolors()}


@pytest.mark.parametrize("name", ["散乱光", "<img src=x>", "=1+1", "x'); DROP TABLE family; --"])
def test_naming_labels_the_members_and_can_be_undone(api, name):
    cluster = clusters(api)[0]
    assert (
        api.patch(f"/clusters/{cluster['id']}", json={"name": f" {name} "}).json()["name"] == name
    )
    offers = [{"name": name, "glitches": cluster["size"]}]
    assert clusters(api)[0] == {**cluster, "name": name, "offers": offers}
    labelled = api.installation.export().dropna(subset="label")
    assert set(labelled.label) == {f"'{name}" if name.startswith("=") else name}
    assert labelled.cluster.tolist() == [cluster["id"]] * cluster["size"]

    event = api.get("/label-events").json()["items"][0]
    assert api.post(f"/label-events/{event['id']}/undo").json()["glitches"] == cluster["size"]
    assert api.post(f"/label-events/{event['id']}/undo").status_code == 409
    assert clusters(api)[0] == cluster
    assert api.get("/families").json()["items"] == []


def test_undo_leaves_a_later_name_alone(api):
    path = f"/clusters/{clusters(api)[0]['id']}"
    named = api.patch(path, json={"name": "First"}).json()
    colour, first = named["colour"], named["event"]["id"]
    assert api.patch(path, json={"name": "Second"}).json()["colour"] == colour
    api.post(f"/label-events/{first}/undo")
    assert clusters(api)[0]["name"] == "Second"
    assert api.patch(path, json={"name": ""}).json()["name"] is None


def test_split_merge_and_cut(api):
    before = clusters(api)
    big = before[0]
    parts = api.post(f"/clusters/{big['id']}/split").json()["items"]
    assert api.get("/label-events").json()["items"][0]["description"].startswith("Split")
    halves = [part for part in parts if part["id"] not in {c["id"] for c in before}]
    assert len(halves) == 2
    assert sum(half["size"] for half in halves) == big["size"]
    assert len({part["colour"] for part in parts}) == len(parts)
    assert api.patch(f"/clusters/{big['id']}", json={"name": "Stale"}).status_code == 409
    assert api.post("/clusters/merge", json={"ids": [h["id"] for h in halves]}).is_success
    assert [(c["id"], c["size"]) for c in clusters(api)] == [(c["id"], c["size"]) for c in before]

    for count in (1, 7):
        cut = api.put("/runs/current/cut", json={"clusters": count}).json()
        assert len(cut["items"]) == count == len(set(column(api, "cluster", "<i4")) - {-1})
    assert np.nanmin(column(api, "confidence", "<f4")) < 1
    assert min(c["stability"] for c in clusters(api)) < min(c["stability"] for c in before)
    automatic = api.put("/runs/current/cut", json={"clusters": None}).json()["items"]
    assert [c["id"] for c in automatic] == [c["id"] for c in before]


def test_clusters_describe_their_members(api):
    catalog = api.installation.export().set_index("id")
    for cluster in clusters(api):
        members = catalog[catalog.cluster == cluster["id"]]
        assert cluster["snr"]["median"] == pytest.approx(members.snr.median())
        assert members.confidence[cluster["typical"][0]] == members.confidence.max()
        assert members.confidence[cluster["borderline"][0]] == members.confidence.min()


def test_diagnostics(api):
    found = api.get("/runs/current/diagnostics").json()
    assert [loss["epoch"] for loss in found["losses"]] == [1, 2, 3]
    assert found["losses"][-1]["train"] < found["losses"][0]["train"]
    assert len(found["sweep"]) == 18
    assert found["agreement"] is None
    labels, positions = column(api, "cluster", "<i4"), column(api, "position", "<f4").reshape(-1, 3)
    inside = labels >= 0
    expected = silhouette_samples(positions[inside].astype(float), labels[inside])
    for cluster in found["silhouettes"]:
        values = np.sort(expected[labels[inside] == cluster["cluster"]])[::-1]
        np.testing.assert_allclose(cluster["values"], values, atol=1e-3)
    assert set(api.get("/runs/current/diagnostics/sweep/spectral/6").content) == set(range(6))


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/glitches?gps=nan", None, 422),
        ("GET", "/glitches?gps=1e400", None, 422),
        ("GET", "/glitches?gps=1270281618&window=nan", None, 422),
        ("GET", "/glitches?gps=1270281618&window=-1", None, 422),
        ("GET", "/glitches/99999", None, 404),
        ("GET", f"/glitches/{10**30}", None, 422),
        ("GET", "/glitches/1/qscan.png?duration=3", None, 422),
        ("GET", "/runs/7/clusters", None, 404),
        ("GET", "/runs/current/diagnostics/sweep/kmeans/99", None, 404),
        ("GET", "/jobs/99", None, 404),
        ("PATCH", "/clusters/9999", {"name": "x"}, 404),
        ("PATCH", "/clusters/1", {"name": "x" * 101}, 422),
        ("PATCH", "/clusters/1", {}, 422),
        ("PUT", "/runs/current/cut", {"clusters": 9999}, 422),
        ("POST", "/clusters/merge", {"ids": [1, 1]}, 422),
        ("POST", "/jobs", {"kind": "run", "paths": ["/"]}, 422),
        ("POST", "/jobs", {"kind": "retrain", "epochs": 0}, 422),
        ("POST", "/jobs", {"kind": "retrain", "epoch": 5}, 422),
        ("POST", "/jobs", {"kind": "retrain", "redo": "map", "epochs": 9}, 422),
        ("POST", "/jobs", {"kind": "retrain", "clustering": "kmeans", "k": 500}, 422),
        ("POST", "/jobs/1/cancel", None, 409),
    ],
)
def test_errors_have_one_shape_and_change_nothing(api, method, path, body, status):
    before = api.get("/health").json(), api.get("/jobs").json()
    answer = api.request(method, path, json=body)
    assert answer.status_code == status
    assert isinstance(answer.json()["detail"], str)
    assert (api.get("/health").json(), api.get("/jobs").json()) == before


def test_foreign_hosts_and_origins_are_refused(api):
    for headers in ({"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
        assert api.get("/health", headers=headers).status_code == 403
    for headers in ({"Host": "localhost:1234"}, {"Host": "[::1]:80"}, {"Origin": api.page}):
        assert api.get("/health", headers=headers).status_code == 200


def test_the_server_never_loads_torch():
    script = (
        "import sys, glitchscope.cli.serve; sys.exit(bool({'torch', 'umap'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
