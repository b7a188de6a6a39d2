"""Small catalogs written row by row, and hveto without the network."""

from importlib import import_module
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient

from glitchscope.api.app import create_app
from glitchscope.catalog import labels
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import make_current
from glitchscope.catalog.tables import Dataset, Glitch, Run, Segment, Shard, Trigger
from glitchscope.settings import Settings
from tests.support import START


def client(catalog):
    api = TestClient(create_app(catalog, None), base_url="http://127.0.0.1/api/v1")
    api.catalog = catalog
    return api


@pytest.fixture
def trained_api(trained):
    with trained.catalog() as catalog:
        yield client(catalog)


@pytest.fixture
def make_api(tmp_path):
    """Make the API of a catalog of (ifo, seconds from START, label), with 1,000 s analysed."""

    def make(glitches, name="home"):
        catalog = open_catalog(Settings(home=tmp_path / name, database_url=None))
        with catalog.session() as session:

            def add(row):
                session.add(row)
                session.flush()
                return row

            band = {"f_min": 10, "f_max": 2048, "f_common": 2048}
            about = {"fingerprint": name, "kind": "triggers", "simulated": True, "skipped": []}
            own = {
                "dataset_id": add(Dataset(parameters={}, size=len(glitches), **about, **band)).id
            }
            shard = add(Shard(plan={}, f_max=2048, **own))
            for ifo in {ifo for ifo, _, _ in glitches}:
                add(Segment(ifo=ifo, start=START, end=START + 1000, **own))
            members = {}
            for slot, (ifo, offset, label) in enumerate(glitches):
                where = {"ifo": ifo, "time": START + offset}
                key = add(Glitch(**where)).id
                # Below hveto's default cuts.
                measures = {"snr": 7.5 + offset / 1e4, "frequency": 12 + offset / 7}
                place = {"shard_id": shard.id, "slot": slot, "glitch_id": key}
                add(Trigger(no_scan="no strain", **place, **where, **measures, **own))
                members.setdefault(label, []).append(key)
            make_current(session, add(Run(parameters={}, note="Nothing was learnt.", **own)))
            members.pop(None, None)
            if members:
                labels.assign(session, members, "Set up", "test")
            session.commit()
        return client(catalog)

    return make


@pytest.fixture
def hveto(tmp_path, monkeypatch):
    """On import, gpstime downloads leap seconds if the system's list has expired."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    leaps = Mock(iter_content=lambda: [b"#@ 9999999999\n2272060800 10\n3692217600 37\n"])
    monkeypatch.setattr("requests.get", Mock(return_value=leaps))
    for module in ("triggers", "config", "segments"):
        import_module(f"hveto.{module}")
    return import_module("hveto")
