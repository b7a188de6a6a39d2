"""Follow a job to its end, with a worker of the command's own unless a broker is set."""

import subprocess
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import selectinload

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.tables import Job, Json
from glitchscope.cli.services import WORKER_LOG, embedded_worker, read_settings
from glitchscope.cli.summary import print_summary
from glitchscope.errors import UserError
from glitchscope.jobs import lifecycle
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.progress import stages
from glitchscope.jobs.retraining import submit_retrain
from glitchscope.processes import local_user

POLL_SECONDS = 0.2


def run_retraining(given: Json) -> None:
    catalog = open_catalog(read_settings())
    with catalog.session.begin() as session:
        job = submit_retrain(session, given, local_user())
    print_summary(catalog, follow_job(catalog, job).run_id)


def follow_job(catalog: Catalog, job: Job) -> Job:
    """Return the job once it has succeeded, or raise its error. Ctrl-C cancels it."""
    again = "The same command" if job.kind in ("run", "update") else "The page's job list"
    if job.state in lifecycle.ACTIVE:
        Broker(catalog).publish()
        with embedded_worker(catalog.settings, job.id) as worker:
            try:
                job = _follow(catalog, job.id, worker, error_console())
            except KeyboardInterrupt:
                with catalog.session.begin() as session:
                    lifecycle.cancel(session, job.id)
                tell(f"Stopped. {again} can resume it.")
                raise
    if job.state != "succeeded":
        raise UserError(job.error or f"Job {job.id} was cancelled. {again} can resume it.")
    if (job.result or {}).get("outcome") == "reused":
        tell("This data has been through these settings before, so that run is reused.")
    return job


def tell(text: str) -> None:
    error_console().print(text)


def error_console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def _follow(
    catalog: Catalog, job_id: int, worker: "subprocess.Popen[bytes] | None", console: Console
) -> Job:
    """Show a bar for each stage or, in a log file, a line."""
    bars: dict[str, TaskID] = {}
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, disable=not console.is_terminal, refresh_per_second=4
    ) as progress:
        while True:
            job = _poll(catalog, job_id, console)
            for stage in (s for s in stages(job) if s.state in ("running", "succeeded")):
                if stage.name not in bars:
                    bars[stage.name] = progress.add_task(stage.title)
                    if not console.is_terminal:
                        console.print(f"{stage.title}...")
                progress.update(bars[stage.name], completed=stage.done, total=stage.total)
            if job.state not in lifecycle.ACTIVE:
                return job
            if worker and worker.poll() is not None:
                log = catalog.home / WORKER_LOG
                raise UserError(f"The worker stopped; see {log}.")
            time.sleep(POLL_SECONDS)


def _poll(catalog: Catalog, job_id: int, console: Console) -> Job:
    """Read a job and its tasks. The job outlasts a restart of PostgreSQL, so wait for that."""
    told = False
    while True:
        try:
            with catalog.session() as session:
                return session.get_one(Job, job_id, options=[selectinload(Job.tasks)])
        except DBAPIError as error:
            lost = isinstance(error, OperationalError) or error.connection_invalidated
            if not lost or catalog.engine.dialect.name == "sqlite":
                raise
        if not told:
            console.print("The database does not answer. Waiting for it...")
            told = True
        time.sleep(POLL_SECONDS)
