"""Run jobs in the test's own process: the same stages and catalog, with no worker to start."""

import importlib

import pandas as pd
from sqlalchemy import select, text

from glitchscope.catalog.coverage import spans
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import current_run
from glitchscope.catalog.tables import Job, Task
from glitchscope.cli.intake import start_job
from glitchscope.jobs.leases import claim
from glitchscope.jobs.report import IntakeReport
from glitchscope.parameters.data import InputParameters, RunParameters
from glitchscope_worker.stages.context import Context
from tests.support import START, Installation


def _named(paths, given):
    lists = {name: given.pop(name, []) for name in ("triggers", "segments")} | {"paths": paths}
    return given | {name: list(map(str, files)) for name, files in lists.items()}


class Lab:
    def __init__(self, home, **settings):
        self.installation = Installation(home, **settings)
        self.catalog = open_catalog(self.installation.settings)

    def close(self):
        self.catalog.close()

    def run(self, *paths, **given):
        return self.finish(start_job(self.catalog, RunParameters.resolve(_named(paths, given))))

    def update(self, *paths, **given):
        return self.finish(self.start_update(*paths, **given))

    def start_update(self, *paths, **given):
        return start_job(self.catalog, InputParameters(**_named(paths, given)))

    def finish(self, job):
        """Do a job's tasks, and return its report. A stage's error is raised as it is."""
        if job.state != "succeeded":
            while self.step(job):
                pass
            with self.catalog.session() as session:
                job = session.get_one(Job, job.id)
        assert job.state == "succeeded"
        return IntakeReport.model_validate(job.result)

    def step(self, job):
        with self.catalog.session.begin() as session:
            task = session.scalar(select(Task).filter_by(job_id=job.id, state="queued").limit(1))
            attempt = task and claim(session, task.id, 600)
            name = task and task.stage
        if attempt:
            stage = importlib.import_module(f"glitchscope_worker.stages.{name}")
            stage.run(Context(self.catalog, attempt))
        return attempt

    def table(self, sql):
        with self.catalog.engine.connect() as connection:
            return pd.read_sql(text(sql), connection)

    def glitches(self):
        """Return the triggers that lookups and exports show."""
        return self.table('SELECT * FROM "trigger" WHERE listed ORDER BY time, glitch_id')

    def times(self):
        return (self.glitches().time - START).round(1).tolist()

    def coverage(self, start=START):
        with self.catalog.session() as session:
            found = spans(session, current_run(session))
        return [(span.start - start, span.end - start, span.reason) for span in found]
