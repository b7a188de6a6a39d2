"""Read the files' headers, and share the work out among tasks."""

from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Dataset, Run, Shard, Source
from glitchscope.jobs.lifecycle import new_task
from glitchscope.parameters.data import RunParameters, SurveyParameters
from glitchscope.parameters.learning import LearningParameters
from glitchscope_worker.readers.gravityspy import FREQUENCY_RANGE
from glitchscope_worker.readers.inputs import Inputs, inspect_inputs
from glitchscope_worker.readers.strain import is_simulated
from glitchscope_worker.science.strain.tiling import highest_frequency, q_values
from glitchscope_worker.stages.context import Context

IMAGES_PER_SHARD = 256
SHARDS_PER_TASK = 24  # enough that starting a process is a small part of a task


def check_inputs(parameters: RunParameters) -> Inputs:
    """Return what the paths hold, or raise a `UserError`. It changes nothing."""
    q_min = min(parameters.q_min, parameters.scan_q_min)
    return inspect_inputs(parameters.paths, parameters.channels, parameters.f_min, q_min)


def run(context: Context) -> None:
    values = context.job.parameters
    inputs = check_inputs(RunParameters.among(values))
    survey = SurveyParameters.among(values)
    fingerprint = inputs.fingerprint(survey if inputs.strain else None)
    with context.finish() as (session, job, _):
        revise(session)
        dataset = session.scalar(select(Dataset).filter_by(fingerprint=fingerprint))
        dataset = dataset or _add_dataset(session, inputs, survey, fingerprint)
        new_run = Run(dataset_id=dataset.id, parameters=LearningParameters.pick(values))
        session.add(new_run)
        session.flush()
        job.run_id = new_run.id

        left = select(Shard.id).filter_by(dataset_id=dataset.id, path=None).order_by(Shard.id)
        shards = list(session.scalars(left))
        tasks = [task for task in job.tasks if task.stage == "survey"]
        for first in range(0, len(shards), SHARDS_PER_TASK):
            task = tasks[0] if first == 0 else new_task("survey")
            task.shards = shards[first : first + SHARDS_PER_TASK]
            task.total = len(task.shards)
            if first:
                job.tasks.append(task)
        if not shards:
            tasks[0].state, tasks[0].done = "succeeded", 1
        session.flush()


def _add_dataset(
    session: Session, inputs: Inputs, survey: SurveyParameters, fingerprint: str
) -> Dataset:
    shards = _strain_shards(inputs, survey) or _image_shards(inputs)
    dataset = Dataset(
        fingerprint=fingerprint,
        parameters=survey.model_dump(),
        kind="strain" if inputs.strain else "images",
        simulated=any(map(is_simulated, inputs.strain)),
        f_min=survey.f_min if inputs.strain else FREQUENCY_RANGE[0],
        f_max=max(shard.f_max for shard in shards),
        f_common=min(shard.f_max for shard in shards),
        skipped=[{"path": error.path, "reason": error.reason} for error in inputs.skipped],
    )
    session.add(dataset)
    session.flush()
    insert_rows(
        session, Source, [{"dataset_id": dataset.id, **asdict(file)} for file in inputs.strain]
    )
    for shard in shards:
        shard.dataset_id = dataset.id
    session.add_all(shards)
    return dataset


def _strain_shards(inputs: Inputs, survey: SurveyParameters) -> list[Shard]:
    lowest_q = q_values((survey.scan_q_min, survey.scan_q_max), survey.mismatch)[0]
    return [
        Shard(
            plan={"files": list(map(asdict, stretch.files)), "origin": stretch.origin},
            ifo=stretch.files[0].ifo,
            start=stretch.start,
            end=stretch.end,
            f_max=min(survey.f_max, highest_frequency(lowest_q, stretch.files[0].rate)),
        )
        for stretch in inputs.stretches
    ]


def _image_shards(inputs: Inputs) -> list[Shard]:
    # In the order of their ids, which says nothing of their classes.
    images = [asdict(image) for image in sorted(inputs.images, key=lambda image: image.source_id)]
    return [
        Shard(plan={"images": images[first : first + IMAGES_PER_SHARD]}, f_max=FREQUENCY_RANGE[1])
        for first in range(0, len(images), IMAGES_PER_SHARD)
    ]
