"""`glitchscope run` and `glitchscope update`.

The command reads the files itself, so that a mistake leaves no trace in the catalog. It then does
the job's `plan` stage with what it has read, and the files' headers are read only once.
"""

from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import make_current
from glitchscope.catalog.tables import Job, Run
from glitchscope.cli.report import download_line, print_report
from glitchscope.cli.run import error_console, follow_job, tell
from glitchscope.cli.services import read_settings
from glitchscope.cli.summary import print_summary
from glitchscope.jobs.intake import submit_run, submit_update
from glitchscope.jobs.lifecycle import STAGES, advance
from glitchscope.jobs.report import IntakeReport
from glitchscope.parameters.data import InputParameters, RunParameters
from glitchscope.processes import local_user
from glitchscope_worker.planning.describe import describe
from glitchscope_worker.planning.prepare import prepare
from glitchscope_worker.planning.preview import find_open_data, preview
from glitchscope_worker.planning.record import plan_work, record_run, record_update, reused


def take_in(parameters: InputParameters, dry_run: bool) -> None:
    """Make a run, if the parameters are a run's, and otherwise update the current one."""
    updating = not isinstance(parameters, RunParameters)
    catalog = open_catalog(read_settings())
    if dry_run:
        print_report(preview(catalog, parameters.model_dump(), updating))
        return
    job = follow_job(catalog, start_job(catalog, parameters))
    report = IntakeReport.model_validate(job.result or {})
    if updating:
        print_report(report, job)
    else:
        print_summary(catalog, job.run_id, report)


def start_job(catalog: Catalog, parameters: InputParameters) -> Job:
    """Submit the job and, unless it has data to download first, plan it."""
    values, updating = parameters.model_dump(), not isinstance(parameters, RunParameters)
    if parameters.gwosc:
        tell(download_line(find_open_data(catalog, values, updating)[0]))
        with catalog.session.begin() as session:
            return _submit(session, parameters, None)
    with error_console().status(STAGES["plan"]):  # it shows only in a terminal
        prepared = prepare(catalog, values, updating)
    work = None if updating else plan_work(None, prepared)
    with catalog.session.begin() as session:
        job = _submit(session, parameters, prepared.key)
        plan = next(task for task in job.tasks if task.stage == "plan")
        if plan.state == "queued":
            if work is None:
                record_update(session, catalog, job, prepared)
            else:
                record_run(session, catalog, job, prepared, work)
            plan.state, plan.done = "succeeded", plan.total
            advance(job)
        elif job.state == "succeeded" and work is not None:
            make_current(session, session.get_one(Run, job.run_id))
            session.expunge(job)  # what is skipped now is told, and not stored
            job.result = reused(job, describe(prepared.inputs, work)).model_dump()
    return job


def _submit(session: Session, parameters: InputParameters, key: str | None) -> Job:
    if isinstance(parameters, RunParameters):
        return submit_run(session, parameters, key, local_user())
    return submit_update(session, key=key, author=local_user(), **dict(parameters))
