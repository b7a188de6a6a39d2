"""Complete a dataset, and decide whether there is enough of it to learn from."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.coverage import seconds_by_reason, spans
from glitchscope.catalog.identity import identify_glitches
from glitchscope.catalog.state import list_new_glitches, make_current, revise
from glitchscope.catalog.tables import Dataset, Job, Trigger
from glitchscope.errors import UserError
from glitchscope.jobs.intake import end_early
from glitchscope.parameters.learning import ClusterParameters
from glitchscope.runs.eligible import FEWEST_TO_TRAIN
from glitchscope_worker.stages.context import Context


def run(context: Context) -> None:
    with context.finish() as (session, job, _):
        revise(session)
        if job.dataset_id is not None:  # an update, which `place` adds to the run
            _complete(session, job, session.get_one(Dataset, job.dataset_id))
            return
        new_run = context.run(session)
        dataset = new_run.dataset
        scans = _complete(session, job, dataset)
        if not dataset.size:
            _check_something_was_read(session, dataset)
        if scans >= FEWEST_TO_TRAIN:
            ClusterParameters.among(job.parameters).check_fits(scans)
            list_new_glitches(session, dataset.id)
            return
        has, more = f"{scans}", "Run again with more data."
        if scans != dataset.size:
            has, more = f"{scans} with scans", "Run again with their strain too."
        new_run.note = (
            f"There is no map, because training needs at least {FEWEST_TO_TRAIN} glitches "
            f"and this data has {has}. {more}"
        )
        make_current(session, new_run)
        end_early(session, job, "index")


def _complete(session: Session, job: Job, dataset: Dataset) -> int:
    """Identify the glitches, finish the report, and return how many of them have scans."""
    if dataset.size is None:
        dataset.size = identify_glitches(session, dataset.id)
    reasons = session.execute(
        select(Trigger.no_scan, func.count())
        .where(Trigger.dataset_id == dataset.id, Trigger.no_scan.is_not(None))
        .group_by(Trigger.no_scan)
        .order_by(Trigger.no_scan)
    ).all()
    scans: int = dataset.size - sum(count for _, count in reasons)
    if dataset.size and not scans:
        dataset.kind = "triggers"
    found = {
        "glitches": dataset.size,
        "without_scans": [{"count": count, "reason": reason} for reason, count in reasons],
    }
    dataset.report = (dataset.report or {}) | found
    result = job.result or {}
    skipped = {file["path"]: file for file in [*dataset.skipped, *result.get("skipped", [])]}
    job.result = result | found | {"skipped": list(skipped.values())}
    return scans


def _check_something_was_read(session: Session, dataset: Dataset) -> None:
    seconds = seconds_by_reason(spans(session, dataset))
    if None not in seconds:
        causes = [f"{file['path']} {file['reason']}" for file in dataset.skipped[-1:]]
        causes += [f"{time:g} s {reason}" for reason, time in seconds.items()]
        raise UserError(f"Nothing could be analysed: {'; '.join(causes)}.")
