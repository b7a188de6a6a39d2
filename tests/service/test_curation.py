"""Labels, families and cuts: every change has an author, can be undone, and loses no one's work."""

import getpass

import numpy as np
import pytest

from tests.service.made_up import serving_made_up


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def _server(request, tmp_path_factory):
    with serving_made_up(request, tmp_path_factory.mktemp("curation")) as api:
        yield api


@pytest.fixture
def api(_server):
    """The server. Afterwards each event is undone, which must bring back what was there."""
    before, _server.known = state(_server), {event["id"] for event in events(_server)}
    yield _server
    for event in events(_server):
        if event["id"] not in _server.known and not event["undoes"] and not event["undone"]:
            undo(_server, event)
    assert state(_server) == before


def state(api):
    columns = ("cluster", "family", "suggested_family")
    return api.get("/families").json(), [column(api, name).tolist() for name in columns]


def column(api, name):
    return np.frombuffer(api.get(f"/runs/current/columns/{name}").content, "<i4")


def events(api):
    return api.get("/label-events", params={"limit": 1000}).json()["items"]


def undo(api, event):
    return api.post(f"/label-events/{event['id']}/undo").raise_for_status().json()


def label(api, ids, family, **more):
    return api.post("/labels", json={"ids": list(map(int, ids)), "family": family, **more})


def families(api):
    return {family["name"]: family for family in api.get("/families").json()["items"]}


def clusters(api):
    return api.get("/runs/current/clusters").json()["items"]


def members(api, cluster):
    return column(api, "id")[column(api, "cluster") == cluster["id"]]


def test_a_label_has_an_author_and_a_history(api):
    first = label(api, [1, 2, 2], "Blip").json()
    second = label(api, [2, 3], " Tomte ", author="night shift").json()
    assert (first["author"], first["glitches"], first["replaced"]) == (getpass.getuser(), 2, 0)
    assert (second["author"], second["glitches"], second["replaced"]) == ("night shift", 2, 1)
    steps = api.get("/glitches/2/history").json()["items"][:2]
    assert [(s["before"], s["after"]) for s in steps] == [("Blip", "Tomte"), (None, "Blip")]
    assert {name: family["size"] for name, family in families(api).items()} == {
        "Blip": 1,
        "Tomte": 2,
    }
    assert families(api)["Blip"]["colour"] != families(api)["Tomte"]["colour"]


def test_an_unknown_glitch_labels_nothing(api):
    answer = label(api, [1, 99999], "Blip")
    assert (answer.status_code, answer.json()["detail"]) == (404, "There is no glitch 99999.")
    assert families(api) == {}


def test_no_one_overwrites_what_they_have_not_seen(api):
    seen = api.get("/health").json()["revision"]
    theirs = label(api, [1, 2], "Blip", author="day shift", revision=seen).json()
    refused = label(api, [2, 3], "Tomte", revision=seen)
    assert (refused.status_code, refused.json()["stale"]) == (409, True)
    assert "day shift" in refused.json()["detail"]
    cluster = f"/clusters/{api.get('/glitches/1').json()['glitch']['cluster']}"
    assert api.patch(cluster, json={"name": "Tomte", "revision": seen}).status_code == 409
    assert list(families(api)) == ["Blip"]
    assert label(api, [3], "Tomte", revision=seen).is_success  # other glitches
    assert label(api, [1], "Blip", revision=seen).is_success  # the same opinion
    assert label(api, [2], "Tomte", revision=theirs["revision"]).is_success

    family = f"/families/{families(api)['Blip']['id']}"
    seen = api.get("/health").json()["revision"]
    assert api.patch(family, json={"notes": "Theirs", "revision": seen}).is_success
    assert api.patch(family, json={"notes": "Mine", "revision": seen}).status_code == 409
    assert api.put("/runs/current/cut", json={"clusters": 9, "revision": seen}).is_success
    assert api.put("/runs/current/cut", json={"clusters": 3, "revision": seen}).status_code == 409


def test_families_are_renamed_and_merged(api):
    label(api, [1, 2], "Blip")
    label(api, [3], "Tomte")
    blip, tomte = (f"/families/{family['id']}" for family in families(api).values())
    assert api.patch(tomte, json={"name": "Blip"}).status_code == 409
    renaming = api.patch(tomte, json={"name": "散乱光"}).json()
    api.patch(tomte, json={"notes": "Seen in high wind", "colour": 7})
    assert api.get("/glitches/3").json()["glitch"]["label"] == "散乱光"
    undo(api, renaming)
    before = families(api)
    assert (before["Tomte"]["notes"], before["Tomte"]["colour"]) == ("Seen in high wind", 7)

    merging = api.post(f"{tomte}/merge", json={"into": before["Blip"]["id"]}).json()
    assert families(api) == {"Blip": {**before["Blip"], "size": 3, "notes": "Seen in high wind"}}
    assert api.patch(tomte, json={"notes": "Stale"}).status_code == 404
    undo(api, merging)
    assert families(api) == before
    assert api.post(f"{blip}/merge", json={"into": before["Blip"]["id"]}).status_code == 422


def test_a_name_that_is_only_history_can_be_taken(api):
    undo(api, label(api, [1], "Gone").json())
    label(api, [2], "Here")
    assert api.patch(f"/families/{families(api)['Here']['id']}", json={"name": "Gone"}).is_success
    assert families(api)["Gone"]["size"] == 1


def test_undo_spares_a_label_that_someone_else_has_since_given_too(api):
    first = label(api, [1, 2], "Blip").json()
    later = [label(api, [1], name).json() for name in ("Tomte", "Blip")]
    assert undo(api, first)["glitches"] == 1
    assert api.get("/glitches/1").json()["glitch"]["label"] == "Blip"
    for event in reversed(later):
        undo(api, event)
    label(api, [1], None)
    api.known |= {event["id"] for event in events(api)}


def test_a_name_that_was_merged_away_is_not_revived_unseen_but_by_undo(api):
    label(api, [1], "A")
    seen = label(api, [2], "B").json()["revision"]
    a, b = (family["id"] for family in families(api).values())
    merging = api.post(f"/families/{a}/merge", json={"into": b}).json()
    assert label(api, [3], "A", revision=seen).status_code == 409
    renaming = api.patch(f"/families/{b}", json={"name": "A"}).json()
    assert label(api, [3], "B", revision=seen).status_code == 409
    undo(api, renaming)
    undo(api, merging)
    assert {name: family["id"] for name, family in families(api).items()} == {"A": a, "B": b}


def test_naming_can_keep_the_labels_that_members_have(api):
    cluster = clusters(api)[1]
    label(api, members(api, cluster)[:5], "Tomte")
    named = api.patch(f"/clusters/{cluster['id']}", json={"name": "Blip", "keep_labels": True})
    sizes = [(offer["name"], offer["glitches"]) for offer in named.json()["offers"]]
    assert sizes == [("Blip", cluster["size"] - 5), ("Tomte", 5)]


def test_a_selection_is_clustered_again_and_the_rest_stay(api):
    before, (big, second, third, *_) = column(api, "cluster"), clusters(api)
    chosen = np.r_[members(api, big)[:60], members(api, second)[:40], members(api, third)]
    inside = np.isin(column(api, "id"), chosen)
    found = api.post("/runs/current/recluster", json={"ids": chosen.tolist()}).json()["items"]
    after = column(api, "cluster")
    np.testing.assert_array_equal(after[~inside], before[~inside])
    assert len(set(after[inside])) == len(set(zip(after[inside], before[inside], strict=True))) == 3
    assert third["id"] not in [cluster["id"] for cluster in found]
    assert api.patch(f"/clusters/{third['id']}", json={"name": "Stale"}).status_code == 409

    part = next(cluster for cluster in found if cluster["size"] == 40)
    assert api.post(f"/clusters/{part['id']}/split").status_code == 409
    merged = api.post("/clusters/merge", json={"ids": [part["id"], big["id"]]}).json()["items"]
    assert merged[0]["size"] == big["size"] - 60 + 40
    assert api.post(f"/label-events/{events(api)[1]['id']}/undo").status_code == 409


def test_random_edits_undo_to_where_they_began(api):
    rng = np.random.default_rng(3)
    for _ in range(30):
        ids = [cluster["id"] for cluster in clusters(api)]
        one, two = rng.choice(ids, 2, replace=False).tolist()
        name = str(rng.choice(["A", "B", "C", ""]))
        answer = rng.choice(
            [
                lambda: label(api, rng.integers(1, 3000, 50), name),  # noqa: B023
                lambda: api.patch(f"/clusters/{one}", json={"name": name}),  # noqa: B023
                lambda: api.post(f"/clusters/{one}/split"),  # noqa: B023
                lambda: api.post("/clusters/merge", json={"ids": [one, two]}),  # noqa: B023
                lambda: api.put("/runs/current/cut", json={"clusters": int(rng.integers(8, 20))}),
            ]
        )()
        assert answer.status_code in (200, 409)
        assert sum(cluster["size"] for cluster in clusters(api)) == 3000


def test_suggestions_follow_labels_and_rejections(api):
    assert api.get("/runs/current/suggestions").json()["total"] == 0
    cluster = clusters(api)[1]
    ids = members(api, cluster)
    label(api, ids[:3], "Blip")
    family = families(api)["Blip"]["id"]
    np.testing.assert_array_equal(column(api, "id")[column(api, "suggested_family") > 0], ids[3:])
    queue = api.get("/runs/current/suggestions", params={"limit": 1000}).json()
    confidences = [item["confidence"] for item in queue["items"]]
    assert confidences == sorted(confidences)
    assert queue["by_family"] == {str(family): len(ids) - 3}

    first = queue["items"][0]["glitch"]
    record = api.get(f"/glitches/{first}").json()["glitch"]
    assert (record["suggested_label"], record["label"]) == ("Blip", None)
    assert record["suggestion_confidence"] == pytest.approx(confidences[0], abs=0.002)
    rejection = api.post("/rejections", json={"ids": [first], "family": family}).json()
    assert api.get(f"/glitches/{first}").json()["glitch"]["suggested_label"] is None
    undoing = undo(api, rejection)
    assert api.get("/runs/current/suggestions").json()["total"] == queue["total"]
    undo(api, undoing)
    assert api.get(f"/glitches/{first}").json()["glitch"]["suggested_label"] is None


def test_look_alikes_are_of_the_same_family(api):
    cluster = clusters(api)[3]
    glitch = members(api, cluster)[0]
    items = api.get(f"/glitches/{glitch}/similar", params={"limit": cluster["size"]}).json()[
        "items"
    ]
    assert {item["glitch"]["id"] for item in items[:-1]} == set(members(api, cluster)) - {glitch}
    assert [item["distance"] for item in items] == sorted(item["distance"] for item in items)
