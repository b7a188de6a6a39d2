"""Read the files' headers, and share the work out among tasks."""

from glitchscope.jobs.report import IntakeReport
from glitchscope_worker.planning.prepare import prepare
from glitchscope_worker.planning.record import plan_work, record_run, record_update
from glitchscope_worker.stages.context import Context


def run(context: Context) -> None:
    catalog, updating = context.catalog, context.job.kind == "update"
    download = IntakeReport.model_validate(context.job.result or {}).download
    prepared = prepare(catalog, context.job.parameters, updating, download)
    work = None if updating else plan_work(None, prepared)
    with context.finish() as (session, job, _):
        if work is None:
            record_update(session, catalog, job, prepared)
        else:
            record_run(session, catalog, job, prepared, work)
