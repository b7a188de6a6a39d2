"""The report's commands, given to the real command line, ask for the jobs that made the run."""

import shlex

from sqlalchemy import select
from typer.testing import CliRunner

from glitchscope.catalog.clock import Now
from glitchscope.catalog.state import current_run, make_current
from glitchscope.catalog.tables import Addition, Dataset, Job, Run
from glitchscope.cli.main import app
from glitchscope.export.report.provenance import commands
from glitchscope.jobs.intake import submit_update
from glitchscope.jobs.lifecycle import stop
from glitchscope.jobs.retraining import submit_retrain
from glitchscope.parameters.learning import RetrainParameters


def test_commands_after_updates_and_retrainings(trained, monkeypatch):
    """The jobs are submitted for real. What their stages would compute is the first run's."""
    with trained.catalog() as catalog, catalog.session() as session:
        first = current_run(session)

        def tick(job, column):
            clock.append(clock[-1] + 1)
            setattr(job, column, clock[-1])
            return job

        def retrain(**given):
            return tick(submit_retrain(session, given), "created")

        def end(job):
            stop(job, "succeeded")
            tick(job, "finished")
            if job.kind == "retrain":
                run = session.get_one(Run, job.run_id)
                run.model_id, run.map_id = first.model_id, first.map_id
                make_current(session, run)
            else:
                job.run_id = current_run(session).id
            return job

        def add(job, *runs):
            axes = {"f_min": 10, "f_max": 2048, "f_common": 2048}
            about = {"kind": "strain", "simulated": True, "skipped": [], "parameters": {}}
            session.add(dataset := Dataset(fingerprint=str(job.id), size=0, **about, **axes))
            session.flush()
            job.dataset_id = dataset.id
            session.add_all(Addition(run_id=run, dataset_id=dataset.id) for run in runs)
            return end(job)

        clock = [session.scalar(select(Now()))]
        given = {"channels": ["K1:A"], "start": "2020-04-07 08:00:00.5", "detector": "K1"}
        early = add(submit_update(session, ["/data/it's new"], **given), first.id)
        end(submit_update(session, ["/data/nothing new"]))
        end(retrain(learn_snr_min=7, seed=4))  # the next one does not build on it
        slow = submit_update(session, [], gwosc="K1", observing_run="O3GK", sample_rate=4096)
        model = retrain(learn_snr_min=None, latent_size=16)
        meanwhile = add(submit_update(session, ["/b"]), current_run(session).id, model.run_id)
        end(model), add(slow, model.run_id)
        clusters = end(retrain(redo="clusters", clustering="kmeans", k=3))
        lines = commands(session, current_run(session))
        jobs = [session.get_one(Job, 1), early, model, meanwhile, slow, clusters]

    asked = []
    monkeypatch.setattr("glitchscope.cli.intake.take_in", lambda given, _: asked.append(given))
    monkeypatch.setattr(
        "glitchscope.cli.run.run_retraining",
        lambda given: asked.append(RetrainParameters.resolve(given)),
    )
    for line in lines:
        CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
    assert [shlex.split(line)[1] for line in lines] == [job.kind for job in jobs]
    assert [given.model_dump() for given in asked] == [job.parameters for job in jobs]
