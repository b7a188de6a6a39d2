"""New files join the current run: no seam between them, and nothing twice."""

from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import event

from glitchscope.catalog.state import find_run, make_current
from glitchscope.catalog.tables import Run
from glitchscope.catalog.timeline import Timeline
from glitchscope.cli.report import print_report
from glitchscope.errors import UserError
from glitchscope.jobs.intake import submit_update
from glitchscope.jobs.lifecycle import cancel, resume
from glitchscope.runs.deleting import delete_run
from tests.pipeline.lab import Lab
from tests.support import START, write_strain

EDGE = "edge of the data"


def pieces(folder, seconds, blips, cuts, **more):
    """Write strain as files between consecutive cuts."""
    whole = write_strain(folder / "whole.h5", seconds, blips, **more)
    paths = [folder / f"part-{start}.h5" for start in cuts[:-1]]
    for path, start, end in zip(paths, cuts, cuts[1:], strict=False):
        whole.crop(START + start, START + end).write(path)
    return paths


def counts(lab):
    tables = ("dataset", "addition", "source", "segment", "glitch", '"trigger"')
    return [len(lab.table(f"SELECT id FROM {table}")) for table in tables]


@pytest.mark.parametrize("seconds", [64, 32, 4])
def test_consecutive_files_leave_no_seam(lab, tmp_path, seconds):
    end = 64 + max(2 * seconds, 24)
    blips = [20, 62, 67.99, 64 + seconds + 8, end - 5]
    blips += [64 + seconds] * (seconds > 4)
    first, *later = pieces(tmp_path, end, blips, [0, *range(64, end + 1, seconds)])
    lab.run(first)
    for path in later:
        lab.update(path)
    assert lab.times() == pytest.approx(sorted(blips), abs=0.06)
    assert lab.coverage() == [(0, 2, EDGE), (2, end - 2, None), (end - 2, end, EDGE)]
    assert len(lab.table('SELECT id FROM "trigger"')) == len(blips)


def test_short_files_after_a_gap_wait_for_each_other_in_any_order(lab, tmp_path):
    first, _, *later = pieces(tmp_path, 140, [20, 120], [0, 40, 100, 110, 120, 130, 140])
    lab.run(first)
    for index in (0, 3, 1, 2):
        assert lab.times() == [20]
        lab.update(later[index])
    assert lab.times() == [20, 120]
    assert lab.coverage()[-2] == (102, 138, None)


def test_updates_that_are_under_way_at_once(lab, tmp_path):
    first, *later = pieces(tmp_path, 192, [20, 110, 128, 150], [0, 64, 128, 192])
    lab.run(first)
    jobs = [lab.start_update(path) for path in later]
    for job in reversed(jobs):
        lab.finish(job)
    assert lab.times() == [20, 110, 128, 150]
    assert lab.coverage()[1] == (2, 190, None)
    assert len(lab.table('SELECT id FROM "trigger"')) == 4


def test_the_same_data_again_changes_nothing(lab, tmp_path):
    first, second = pieces(tmp_path, 200, [20, 150], [0, 64, 200], gap=(100, 110))
    times = tmp_path / "times.csv"
    times.write_text(f"time\n{START + 20}\n{START + 40.413}\n{START + 900}\n")
    lab.run(first)
    assert lab.update(second).glitches == 1
    report = lab.update(times)  # its scan comes from the run's own files
    assert (report.glitches, report.dropped[0].reason) == (2, "already in the run")
    assert lab.glitches().no_scan.notna().tolist() == [False, False, False, True]
    before = counts(lab)
    (tmp_path / "copy.h5").write_bytes(first.read_bytes())
    for again in (first, second, times, tmp_path / "copy.h5"):
        assert lab.update(again).outcome == "nothing new"
    assert counts(lab) == before


def test_a_watchers_batch_of_strain_triggers_and_broken_files(lab, tmp_path):
    first, second = pieces(tmp_path, 128, [20, 100], [0, 64, 128], rate=2048)
    lab.run(first)
    first.unlink()  # sites keep only the latest frames
    write_strain(tmp_path / "slow.h5", 40, [20], start=START + 500)
    write_strain(tmp_path / "aux.h5", 40, [20], rate=2048, start=START + 600, channel="K1:PEM-MIC")
    (tmp_path / "broken.h5").write_text("half")
    (tmp_path / "times.csv").write_text(f"time\n{START + 100}\n{START + 110}\n")
    aux = tmp_path / "K1-PEM_MIC_OMICRON-0-60.csv"
    aux.write_text(f"time\n{START + 90}\n")
    names = ["slow.h5", "aux.h5", "broken.h5", "gone.h5", aux.name, "times.csv", second.name]
    with lab.catalog.session.begin() as session:
        job = submit_update(session, [str(tmp_path / name) for name in names], "watcher")
    assert job.quick
    reasons = {file.path.rpartition("/")[2]: file.reason for file in lab.finish(job).skipped}
    assert lab.times() == [20, 100, 110]
    assert reasons.keys() == set(names[:5])
    assert "reaches only 323 Hz" in reasons["slow.h5"]
    assert "model needs 646 Hz" in reasons["slow.h5"]
    assert reasons["aux.h5"].startswith("has no channel K1:TEST-STRAIN")
    axes = lab.table("SELECT DISTINCT f_min, f_max, f_common FROM dataset")
    assert len(axes) == 1
    with pytest.raises(UserError, match=r"broken\.h5 cannot be read"):
        lab.update(tmp_path / "broken.h5")


def test_going_back_to_a_run_lists_what_was_added_to_it(lab, tmp_path):
    first, second = pieces(tmp_path, 128, [20, 100], [0, 64, 128])
    lab.run(first)
    lab.update(second)
    ours = lab.glitches()
    lab.run(tmp_path / "whole.h5", snr_threshold=100)
    assert lab.times() == []
    with lab.catalog.session.begin() as session:
        make_current(session, session.get_one(Run, 1))
    assert lab.glitches().equals(ours)


def test_a_deleted_run_is_neither_found_nor_reused(lab, tmp_path):
    first, second = pieces(tmp_path, 128, [20, 100], [0, 64, 128])
    lab.run(first), lab.run(second)
    delete_run(lab.catalog, 1)
    with lab.catalog.session() as session, pytest.raises(UserError, match="Run 1 was deleted"):
        find_run(session, 1)
    assert lab.run(first).outcome == "new"
    assert lab.glitches().no_scan.isna().all()


def test_planning_does_no_more_work_after_many_updates(lab, tmp_path):
    """SQLite counts the steps of its own machine, which no other load on the computer changes."""
    first, second, third = pieces(tmp_path, 400, [20, 100, 160], [0, 64, 128, 192])
    lab.run(first)
    steps = []

    def count(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 10)

    def cost(path):
        steps.clear()
        job = lab.start_update(path)
        lab.step(job), lab.step(job)  # survey and index
        spent = len(steps)
        lab.finish(job)
        return spent

    event.listen(lab.catalog.engine, "checkout", count)
    early = cost(second)
    many = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) "
    with lab.catalog.engine.begin() as connection:
        for statement in (
            "dataset (id, fingerprint, kind, simulated, f_min, f_max, f_common, skipped, size, "
            "parameters, code_version, created) SELECT i, i, 'strain', 0, 1, 1, 1, '[]', 0, '{}', "
            "'', 0",
            "addition (run_id, dataset_id) SELECT 1, i",
            "source (dataset_id, path, format, channel, ifo, rate, start, end) "
            "SELECT i, i, '', '', 'K1', 1024, i, i + 1",
            "segment (dataset_id, ifo, start, end) SELECT i, 'K1', i, i + 1",
            "glitch (id, ifo, time) SELECT i, 'K1', i",
            "job (kind, parameters, state, losses, created) SELECT 'update', '{}', 'succeeded', "
            "'[]', 0",
        ):
            connection.exec_driver_sql(f"{many}INSERT INTO {statement} FROM n")
    assert cost(third) < 1.3 * early


def test_imports_and_updates_on_postgresql(tmp_path, postgresql):
    first, second = pieces(tmp_path, 128, [20, 64], [0, 64, 128])
    times = tmp_path / "times.csv"
    times.write_text(f"time,id,snr\n{START + 20},a,\n{START + 900},,9\n")
    with closing(Lab(tmp_path / "home", database_url=postgresql)) as lab:
        lab.run(first, triggers=[times])
        lab.run(times, detector="K1")
        lab.run(first)
        lab.update(second, times)
        assert lab.update(second, times).outcome == "nothing new"
        assert lab.times() == [20, 64, 900]
        assert len(lab.table("SELECT id FROM glitch")) == 3


@pytest.mark.parametrize("again", ["no", "named", "option"])
def test_triggers_get_their_scans_and_keep_their_classes_when_strain_follows(lab, tmp_path, again):
    """One is at the old edge, one is loud enough for the search, one is not, one is in a gap."""
    first, second = pieces(tmp_path, 200, [20, 100], [0, 64, 200], gap=(150, 160))
    offsets, times = [20, 63, 100, 110, 155, 900], tmp_path / "times.csv"
    times.write_text("time,label,id\n" + "".join(f"{START + t},c{t},i{t}\n" for t in offsets))
    lab.run(first, triggers=[times])
    before = lab.glitches()
    assert before.no_scan.isna().tolist() == [True] + [False] * 5
    paths, given = [second] + [times] * (again == "named"), [times] * (again == "option")
    lab.update(*paths, triggers=given)
    after, kept = lab.glitches(), ["glitch_id", "reference_label", "source_id"]
    assert after.no_scan.isna().tolist() == [True] * 4 + [False] * 2
    assert after[kept].equals(before[kept])
    rows = counts(lab)
    assert lab.update(*paths, triggers=given).outcome == lab.update(times).outcome == "nothing new"
    assert counts(lab) == rows


def stopped_update(lab, path, steps):
    job = lab.start_update(path)
    for _ in range(steps):
        lab.step(job)
    with lab.catalog.session.begin() as session:
        return cancel(session, job.id)


def test_the_same_command_resumes_a_stopped_update(lab, tmp_path):
    first, second = pieces(tmp_path, 128, [20, 100], [0, 64, 128])
    lab.run(first)
    stopped = stopped_update(lab, second, steps=1)
    job = lab.start_update(second)
    assert job.id == stopped.id == lab.start_update(second).id
    assert lab.finish(job).glitches == 1
    assert lab.table("SELECT MAX(attempt) AS most FROM task").most[0] == 1
    assert lab.update(second).outcome == "nothing new"


@pytest.mark.parametrize("steps", [0, 2])
def test_a_stopped_update_gives_way_once_its_folder_has_grown(lab, tmp_path, steps):
    first, second, third = pieces(tmp_path, 192, [20, 100, 150], [0, 64, 128, 192], gap=(70, 80))
    lab.run(first)
    (folder := tmp_path / "new").mkdir()
    second.rename(folder / second.name)
    stopped = stopped_update(lab, folder, steps)
    third.rename(folder / third.name)
    lab.update(folder)
    times = START + np.array([75, 100, 191.0])
    with lab.catalog.session.begin() as session:
        answers = Timeline(session, None).coverage(times, "K1")
        assert [state for state, _ in answers] == ["no_data", "analysed", "no_data"]
        stopped = resume(session, stopped.id)
    assert lab.finish(stopped).outcome == "nothing new"
    assert lab.times() == [20, 100, 150]
    assert (
        len(lab.table('SELECT id FROM "trigger"')) == len(lab.table("SELECT id FROM glitch")) == 3
    )


def test_tables_and_notes_beside_strain_give_no_rows(lab, tmp_path, capsys):
    paths = pieces(tmp_path, 128, [20, 100], [0, 64, 128])
    for path, take in zip(paths, (lab.run, lab.update), strict=True):
        (folder := tmp_path / path.stem).mkdir()
        path.rename(folder / path.name)
        (folder / "truth.csv").write_text(f"time,label\n{START + 40},Blip\n")
        (folder / "notes.txt").write_bytes(f"{START + 50}\n20 \N{DEGREE SIGN}C".encode("latin-1"))
        (folder / "README").write_text("Simulated")
        print_report(take(folder))
        assert capsys.readouterr().out.splitlines()[1:] == [
            "Passed over: README, notes.txt, truth.csv. "
            "To take a table of triggers, give it with --triggers."
        ]
    assert lab.times() == [20, 100]
