"""Complete a dataset, and decide whether there is enough of it to learn from."""

from sqlalchemy.orm import Session

from glitchscope.catalog.coverage import seconds_by_reason, spans
from glitchscope.catalog.identity import identify_glitches
from glitchscope.catalog.state import list_new_glitches, make_current, revise
from glitchscope.catalog.tables import Dataset
from glitchscope.errors import UserError
from glitchscope.parameters.learning import ClusterParameters
from glitchscope_worker.stages.context import Context

FEWEST_TO_TRAIN = 50


def run(context: Context) -> None:
    with context.finish() as (session, job, task):
        revise(session)
        new_run = context.run(session)
        dataset = new_run.dataset
        if dataset.size is None:
            dataset.size = identify_glitches(session, dataset.id)
        if not dataset.size:
            _check_something_was_read(session, dataset)
        if dataset.size >= FEWEST_TO_TRAIN:
            ClusterParameters.among(job.parameters).check_fits(dataset.size)
            list_new_glitches(session, dataset.id)
        else:
            new_run.note = (
                f"There is no map, because training needs at least {FEWEST_TO_TRAIN} glitches "
                f"and this data has {dataset.size}. Run again with more data."
            )
            make_current(session, new_run)
            for later in job.tasks:
                if later.step > task.step:
                    session.delete(later)
            session.flush()
            session.expire(job, ["tasks"])


def _check_something_was_read(session: Session, dataset: Dataset) -> None:
    seconds = seconds_by_reason(spans(session, dataset))
    if None not in seconds:
        causes = [f"{file['path']} {file['reason']}" for file in dataset.skipped[-1:]]
        causes += [f"{time:g} s {reason}" for reason, time in seconds.items()]
        raise UserError(f"Nothing could be analysed: {'; '.join(causes)}.")
