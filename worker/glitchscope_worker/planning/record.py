"""Give a job its dataset and its survey tasks, in the transaction that ends its `plan` task."""

import os
from itertools import zip_longest
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import make_current, revise
from glitchscope.catalog.tables import Dataset, Job, Run, Shard
from glitchscope.errors import ConflictError
from glitchscope.jobs.intake import end_early, job_with_key, run_to_update
from glitchscope.jobs.lifecycle import new_task
from glitchscope.jobs.report import IntakeReport
from glitchscope.jobs.workers import share_out
from glitchscope.parameters.learning import LearningParameters
from glitchscope.settings import Settings
from glitchscope_worker.planning.describe import describe
from glitchscope_worker.planning.known import look_up
from glitchscope_worker.planning.prepare import Prepared
from glitchscope_worker.planning.rows import add_dataset, add_unscanned
from glitchscope_worker.planning.superseded import discard_superseded
from glitchscope_worker.planning.work import Work, check_usable, divide

QUICK_SECONDS = 2048  # of strain to search
QUICK_TRIGGERS = 500
ROUNDS_PER_TASK = 8  # shards for each thread: threads idle only as a task ends


def plan_work(session: Session | None, prepared: Prepared) -> Work:
    """Divide the inputs. Only an update needs the `session`."""
    check_usable(prepared.inputs, prepared.request)
    if prepared.first is None:
        return divide(prepared.inputs)
    assert session is not None
    run = run_to_update(session)
    if run.dataset_id != prepared.first.id:
        raise ConflictError(f"Run {run.id} became current meanwhile. Give the update again.")
    return divide(prepared.inputs, look_up(session, run, prepared.inputs))


def record_run(
    session: Session, catalog: Catalog, job: Job, prepared: Prepared, work: Work
) -> None:
    revise(session)
    report = _report(job, prepared, work)
    job.key = job.key or prepared.key
    if earlier := job_with_key(session, job.key, Job.state == "succeeded"):
        make_current(session, session.get_one(Run, earlier.run_id))
        job.run_id, job.result = earlier.run_id, reused(earlier, report).model_dump()
        end_early(session, job, "plan")
        return
    dataset = session.scalar(select(Dataset).filter_by(fingerprint=prepared.fingerprint))
    dataset = dataset or _add(session, catalog, job, prepared, work, report, prepared.fingerprint)
    run = Run(dataset_id=dataset.id, parameters=LearningParameters.pick(job.parameters))
    session.add(run)
    session.flush()
    job.run_id, job.result = run.id, report.model_dump()
    _share_out(session, catalog.settings, job, dataset)


def record_update(session: Session, catalog: Catalog, job: Job, prepared: Prepared) -> None:
    revise(session)  # so that of two updates at once, the second sees the first one's files
    discard_superseded(session, prepared)
    work = plan_work(session, prepared)
    report = _report(job, prepared, work)
    if work.is_empty():
        report.glitches = report.placed = report.unfamiliar = 0
        job.run_id, job.result = run_to_update(session).id, report.model_dump()
        end_early(session, job, "plan")
        return
    dataset = _add(session, catalog, job, prepared, work, report, f"update-{uuid4().hex}")
    job.dataset_id, job.result = dataset.id, report.model_dump()
    searched = sum(p.stretch.end - p.stretch.start for p in work.pieces if p.search)
    drawn = sum(len(p.triggers) for p in work.pieces if p.triggers is not None)
    job.quick = searched <= QUICK_SECONDS and drawn <= QUICK_TRIGGERS
    _share_out(session, catalog.settings, job, dataset)


def reused(earlier: Job, report: IntakeReport) -> IntakeReport:
    """Complete the report on data that an `earlier` job has already been through."""
    found = IntakeReport.model_validate(earlier.result or {})
    known = {"glitches": found.glitches, "without_scans": found.without_scans}
    return report.model_copy(update={"outcome": "reused", **known})


def _report(job: Job, prepared: Prepared, work: Work) -> IntakeReport:
    so_far = IntakeReport.model_validate(job.result or {})  # what the download had to say
    report = describe(prepared.inputs, work, so_far.download)
    report.skipped = so_far.skipped + report.skipped
    return report


def _add(
    session: Session,
    catalog: Catalog,
    job: Job,
    prepared: Prepared,
    work: Work,
    report: IntakeReport,
    fingerprint: str,
) -> Dataset:
    dataset = add_dataset(session, prepared, work, report, fingerprint)
    task = next(task for task in job.tasks if task.stage == "plan")
    add_unscanned(session, dataset, work, catalog.home, f"scans/task-{task.id}.{task.attempt}")
    return dataset


def _share_out(session: Session, settings: Settings, job: Job, dataset: Dataset) -> None:
    left = select(Shard.id).filter_by(dataset_id=dataset.id, path=None).order_by(Shard.id)
    most = ROUNDS_PER_TASK * (settings.threads or os.cpu_count() or 1)
    shares = share_out(session, session.scalars(left).all(), most)
    tasks = [task for task in job.tasks if task.stage == "survey"]  # several, if it was planned
    for task, shards in zip_longest(tasks, shares):
        if task is None:
            job.tasks.append(task := new_task("survey"))
        if shards:
            task.shards, task.total = shards, len(shards)
        else:
            task.state, task.done = "succeeded", task.total
    session.flush()
