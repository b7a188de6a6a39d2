"""Submit the job that learns a run's glitches again."""

from sqlalchemy.orm import Session

from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Job, Json, Run
from glitchscope.errors import ConflictError, UserError
from glitchscope.jobs.lifecycle import LEARNING, submit
from glitchscope.parameters.learning import (
    LearningParameters,
    MapParameters,
    ModelParameters,
    RetrainParameters,
)


def submit_retrain(session: Session, given: Json, author: str | None = None) -> Job:
    """Add a job that learns the current run's glitches again, with `given` parameters changed."""
    earlier = find_run(session, None)
    if earlier.model_id is None:
        raise ConflictError(f"The current run cannot be retrained. {earlier.note}")
    parameters = RetrainParameters.resolve(given, earlier.parameters)
    parameters.check_fits(earlier.dataset.size or 0)
    values = parameters.model_dump()
    run = Run(dataset_id=earlier.dataset_id, parameters=LearningParameters.pick(values))
    kept = []
    if parameters.redo != "model":
        run.model_id = earlier.model_id
        kept += list(ModelParameters.model_fields)
    if parameters.redo == "clusters":
        run.map_id = earlier.map_id
        kept += list(MapParameters.model_fields)
    for name in kept:
        if values[name] != earlier.parameters[name]:
            raise UserError(f"Redoing only the {parameters.redo} cannot change {name}.")
    session.add(run)
    session.flush()
    first = {"model": "train", "map": "map", "clusters": "cluster"}[parameters.redo]
    job = Job(kind="retrain", parameters=values, run_id=run.id, author=author)
    return submit(session, job, LEARNING[LEARNING.index(first) :])
