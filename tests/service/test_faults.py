"""Whatever goes wrong in whichever stage, a run ends the same and no label is lost.

Each fault is done once, or with `--fault-matrix` in every stage and on both databases.
"""

import pytest

from tests.service import faults
from tests.service.faults import BLIPS, FILES, Site

STAGES = ("plan", "survey", "index", "train", "map", "cluster")
ONCE = {
    "sqlite": {"kill_api": "train", "kill_run": "cluster", "fill_disk": "survey"},
    "postgresql": {
        "kill_worker": "survey",
        "freeze_worker": "train",
        "restart_redis": "index",
        "restart_postgresql": "map",
        "cancel": "plan",
    },
}
TRIGGERS = """
    SELECT glitch_id, ifo, time, frequency, q, snr, scan_q FROM trigger
    WHERE dataset_id = (SELECT dataset_id FROM run JOIN state ON run.id = run_id) ORDER BY time
"""


def pytest_generate_tests(metafunc):
    cells = [(site, *cell) for site, cells in ONCE.items() for cell in cells.items()]
    if metafunc.config.getoption("--fault-matrix"):
        cells = [
            (site, fault, stage)
            for site in ONCE
            for _, fault, _ in cells
            for stage in STAGES
            if site == "postgresql" or not fault.startswith("restart")
        ]
    metafunc.parametrize(("database", "fault", "stage"), cells)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Gives a site that has had one undisturbed run. It is kept until a test fails on it."""
    kept = []

    def site_on(database):
        if kept and (kept[0].shared != (database == "postgresql") or not kept[0].sound):
            kept.pop().close()
        if not kept:
            kept.append(site := Site(tmp_path_factory.mktemp(database), database == "postgresql"))
            site.sound = False
            site.open()
            site.start_run(site.new_strain())
            assert site.end_of_run() is None
            site.undisturbed = site.installation.query(TRIGGERS)
            assert len(site.undisturbed) == FILES * BLIPS
        return kept[0]

    yield site_on
    for site in kept:
        site.close()


def interrupt(site, fault, stage):
    """Start a run, freeze it in a stage, and return its strain."""
    for _ in range(5):  # the shortest stage lasts a twentieth of a second
        strain = site.new_strain()
        if (fault, stage) == ("kill_run", "plan"):
            site.catch_command_planning(strain)
            return strain
        site.start_run(strain, by_api=stage == "plan")
        if site.catch(stage):
            return strain
        assert site.end_of_run() is None
    pytest.fail(f"Never caught {stage} running")


def test_a_run_survives(sites, database, fault, stage):
    site = sites(database)
    site.sound, query = False, site.installation.query
    glitches = [trigger.glitch_id for trigger in site.undisturbed]
    with site.labelling(glitches) as acknowledged:
        strain = interrupt(site, fault, stage)
        try:
            excuse = getattr(faults, fault)(site)
        finally:
            site.thaw()
        error = site.end_of_run()
        assert error is None or (excuse and excuse in error), error
        if error:
            site.try_again(strain)
            assert site.end_of_run() is None

    job = site.api.get("/jobs").json()["items"][0]
    assert (job["state"], job["run"]) == ("succeeded", site.api.get("/runs/current").json()["id"])
    assert job["parameters"]["paths"] == [str(strain)]
    assert query("SELECT id FROM job WHERE state != 'succeeded'") == []
    assert query(TRIGGERS) == site.undisturbed
    assert query("SELECT count(*) FROM glitch") == [(len(glitches),)]
    assert query("SELECT count(*) FROM trigger WHERE listed") == [(len(glitches),)]
    labels = dict(query("SELECT glitch.id, name FROM glitch JOIN family ON family.id = family_id"))
    assert all(labels.get(glitch) in names for glitch, names in acknowledged.items())
    # Training that began again, rather than from its checkpoint, would repeat an epoch.
    assert [loss["epoch"] for loss in job["losses"]] == [1, 2, 3, 4, 5, 6]
    assert job["losses"] == site.api.get("/jobs/1").json()["losses"]
    site.sound = True
