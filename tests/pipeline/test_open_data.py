"""Open data by detector and time, from a stand-in for GWOSC."""

import shutil
from types import SimpleNamespace

import pytest
from gwosc.api import v2

from glitchscope.catalog.tables import Job
from glitchscope.errors import UnavailableError, UserError
from glitchscope.jobs.lifecycle import cancel
from glitchscope.parameters.data import RunParameters
from glitchscope_worker.planning.preview import preview
from tests.pipeline.gwosc import StandIn, write_open_data
from tests.support import START, write_strain

NAMES = [f"K-K1_GWOSC_O3GK_4KHZ_R1-{START + start}-32.hdf5" for start in (0, 32, 64)]
RUNS = [
    {"name": "O1", "detectors": ["H1", "L1"], "gps_start": 1126051217, "gps_end": 1137254417},
    {"name": "O2", "detectors": ["H1", "L1"], "gps_start": 1164556817, "gps_end": 1187733618},
    {"name": "O3GK", "detectors": ["G1", "K1"], "gps_start": START, "gps_end": START + 1180800},
]
O3GK = {"gwosc": "K1", "observing_run": "O3GK"}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    whole = write_strain(folder / "whole.h5", 96, [10, 32, 80.5], rate=4096).value.astype("f4")
    (folder / "whole.h5").unlink()
    for number, name in enumerate(NAMES):
        part = whole.reshape(3, -1)[number]
        write_open_data(
            folder / name, "K1", START + 32 * number, part, injected=[16] * (number == 2)
        )
    return folder


@pytest.fixture
def gwosc(archive, monkeypatch):
    with StandIn(archive, RUNS).running() as server:
        monkeypatch.setenv("GWOSC_SERVER_URL", server.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        v2.JSON_CACHE.clear()
        yield server


def test_one_command_runs_the_papers_analysis(gwosc, empty, archive):
    gwosc.faults = {"strain-files": [429], NAMES[0]: [429, "cut"], NAMES[1]: [503, "damage"]}
    result = empty.call("run", "--gwosc", "K1", "--observing-run", "O3GK", "--recipe", "paper")
    size = f"{sum(path.stat().st_size for path in archive.iterdir()) / 1e6:.1f} MB"
    first = f"Open data: 3 files of K1 at 4096 Hz, {size}, of which {size} is to download."
    assert result.stderr.splitlines()[0] == first
    assert "3 glitches in 92 s of strain (K1)" in result.stdout
    for name in NAMES:
        kept = empty.home / "downloads" / "K1-4096" / name
        assert kept.read_bytes() == (archive / name).read_bytes()
    ranges = [asked for name, asked in gwosc.downloads() if name == NAMES[0]]
    assert ranges[:2] == [None, None]
    assert int(ranges[2].strip("bytes=-")) > 0
    injected = empty.query('SELECT injection FROM "trigger" ORDER BY time')
    assert [bool(row[0]) for row in injected] == [False, False, True]


def test_an_interrupted_download_resumes_and_nothing_is_fetched_twice(gwosc, lab, archive):
    gwosc.faults = {NAMES[1]: ["cut", 403]}
    with pytest.raises(UnavailableError, match="status 403"):
        lab.run(**O3GK)
    with lab.catalog.session.begin() as session:
        cancel(session, 1)
    download = preview(lab.catalog, RunParameters(**O3GK).model_dump(), False).download
    assert 0.45 < download.bytes_left / download.bytes < 0.6
    gwosc.log.clear()
    assert lab.run(**O3GK).glitches == 3
    assert [(name, bool(asked)) for name, asked in gwosc.downloads()] == [
        (NAMES[1], True),
        (NAMES[2], False),
    ]
    with lab.catalog.session() as session:
        assert session.query(Job).count() == 1
    gwosc.log.clear()
    assert (lab.run(**O3GK).outcome, gwosc.downloads()) == ("reused", [])


def test_a_period_takes_only_its_files_and_an_update_the_next(gwosc, lab):
    gwosc.faults = {NAMES[0]: ["cut", "no ranges"]}
    lab.run(gwosc="K1", start="2020-04-07 08:00:20", end=START + 50)
    assert (lab.times(), lab.coverage()) == ([32], [(20, 50, None)])
    assert {name for name, _ in gwosc.downloads()} == set(NAMES[:2])
    lab.update(gwosc="K1", start=START + 50, end=START + 96)
    assert (lab.times(), lab.coverage()[0]) == ([32, 80.5], (20, 94, None))


def test_a_file_that_stays_damaged_does_not_cost_the_others(gwosc, lab):
    gwosc.faults = {NAMES[2]: ["damage"] * 9}
    report = lab.run(**O3GK)
    assert lab.times() == [10, 32]
    assert [file.path.rpartition("/")[2] for file in report.skipped] == NAMES[2:]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"gwosc": "K1", "start": START + 9000, "end": START + 9100}, "has no K1 strain from GPS"),
        ({"gwosc": "H1", "start": START, "end": START + 50}, "has no H1 strain from GPS"),
        ({"gwosc": "K1", "observing_run": "O1"}, "its runs of K1 are: O3GK"),
        ({**O3GK, "sample_rate": 16384}, "has no K1 strain in O3GK"),
    ],
)
def test_a_time_with_no_data_is_refused_before_there_is_a_job(gwosc, lab, given, words):
    with pytest.raises(UserError, match=words):
        lab.run(**given)
    assert lab.table("SELECT id FROM job").empty


def test_more_than_the_disk_holds_is_refused(gwosc, lab, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="The download needs"):
        lab.run(**O3GK)
    assert gwosc.downloads() == []
