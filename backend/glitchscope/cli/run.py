"""`glitchscope run`: submit the job, and follow it to its end."""

import subprocess
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import make_current
from glitchscope.catalog.tables import Job, Run
from glitchscope.cli.services import WORKER_LOG, embedded_worker, read_settings
from glitchscope.cli.summary import print_summary
from glitchscope.errors import UserError
from glitchscope.jobs import lifecycle
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.progress import stages
from glitchscope.parameters import RunParameters
from glitchscope_worker.stages.plan import check_inputs

POLL_SECONDS = 0.2


def run_in_foreground(parameters: RunParameters) -> None:
    settings = read_settings()
    inputs = check_inputs(parameters)
    key = inputs.fingerprint(parameters.model_dump(exclude={"paths", "channels"}))
    catalog = open_catalog(settings)
    broker = Broker(catalog)
    with catalog.session.begin() as session:
        job = lifecycle.submit_run(session, parameters, key)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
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
                console.print("Stopped. The same command will carry on from here.")
                raise
    if job.state != "succeeded":
        raise UserError(job.error or f"Job {job.id} was cancelled. The same command resumes it.")
    print_summary(catalog, job.run_id)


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
                raise UserError(f"The worker stopped; see {log}. The same command resumes the run.")
            time.sleep(POLL_SECONDS)
