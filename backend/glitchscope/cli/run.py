"""`glitchscope run` and `glitchscope retrain`: submit the job, and follow it to its end."""

import subprocess
import time
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import make_current
from glitchscope.catalog.tables import Job, Json, Run
from glitchscope.cli.services import WORKER_LOG, embedded_worker, read_settings
from glitchscope.cli.summary import print_summary
from glitchscope.errors import UserError
from glitchscope.jobs import lifecycle
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.intake import submit_run
from glitchscope.jobs.progress import stages
from glitchscope.jobs.retraining import submit_retrain
from glitchscope.parameters.data import RunParameters
from glitchscope.settings import Settings
from glitchscope_worker.readers.strain import UnreadableError
from glitchscope_worker.stages.plan import check_inputs

POLL_SECONDS = 0.2


def run_pipeline(parameters: RunParameters) -> None:
    settings = read_settings()
    inputs = check_inputs(parameters)
    key = inputs.fingerprint(parameters.model_dump(exclude={"paths", "channels"}))
    _run(settings, lambda session: submit_run(session, parameters, key), inputs.skipped)


def run_retraining(given: Json) -> None:
    _run(read_settings(), lambda session: submit_retrain(session, given))


def _run(
    settings: Settings, submit: Callable[[Session], Job], skipped: Sequence[UnreadableError] = ()
) -> None:
    catalog = open_catalog(settings)
    broker = Broker(catalog)
    with catalog.session.begin() as session:
        job = submit(session)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    again = "The same command" if job.key else "The page's job list"
    if job.state == "succeeded":
        console.print("This data has been through these settings before, so that run is reused.")
        with catalog.session.begin() as session:
            make_current(session, session.get_one(Run, job.run_id))
    else:
        broker.publish()
        with embedded_worker(settings, job.id) as worker:
            try:
                job = _follow(catalog, job.id, worker, console)
            except KeyboardInterrupt:
                with catalog.session.begin() as session:
                    lifecycle.cancel(session, job.id)
                console.print(f"Stopped. {again} can resume it.")
                raise
    if job.state != "succeeded":
        raise UserError(job.error or f"Job {job.id} was cancelled. {again} can resume it.")
    print_summary(catalog, job.run_id, {error.path: error.reason for error in skipped})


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
            with catalog.session() as session:
                job = session.get_one(Job, job_id)
                begun = [stage for stage in stages(job) if stage.state in ("running", "succeeded")]
            for stage in begun:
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
