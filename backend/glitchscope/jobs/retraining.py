"""Plan and submit the job that learns a run's glitches again."""

import math
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import dataset_ids
from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import find_run, revise
from glitchscope.catalog.tables import Addition, Clustering, Job, Json, Map, Model, Run
from glitchscope.errors import ConflictError, UserError
from glitchscope.jobs.lifecycle import LEARNING, submit
from glitchscope.parameters.learning import (
    CutParameters,
    LearntParameters,
    MapParameters,
    ModelParameters,
    RetrainParameters,
)
from glitchscope.runs.eligible import FEWEST_TO_TRAIN, count_eligible

_FIRST_STAGE = {"model": "train", "map": "map", "clusters": "cluster"}
# Seconds for a unit of work on two cores, until this installation has done that work itself.
_USUAL = {"default": 5e-5, "paper": 0.03, "map": 4e-4, "cluster": 6e-4}
_LEAST_GLITCHES = 10_000  # a map or a clustering has fixed costs that are worth about this many


@dataclass(frozen=True)
class Estimate:
    """How many `glitches` a retraining would learn from, and about how long it would take.

    It is `measured` if it comes from earlier runs here, rather than from two typical CPU cores.
    """

    glitches: int
    seconds: int
    measured: bool


def submit_retrain(session: Session, given: Json, author: str | None = None) -> Job:
    """Add a job that learns the current run's glitches again, with `given` parameters changed."""
    revise(session)
    earlier, parameters, _ = _plan(session, given)
    values = parameters.model_dump()
    run = Run(
        dataset_id=earlier.dataset_id,
        parent_id=earlier.id,
        parameters=LearntParameters.pick(values),
        model_id=earlier.model_id if parameters.redo != "model" else None,
        map_id=earlier.map_id if parameters.redo == "clusters" else None,
    )
    session.add(run)
    session.flush()
    added = dataset_ids(session, earlier)[1:]
    insert_rows(session, Addition, [{"run_id": run.id, "dataset_id": key} for key in added])
    job = Job(kind="retrain", parameters=values, run_id=run.id, author=author)
    return submit(session, job, _stages(parameters))


def estimate(session: Session, given: Json) -> Estimate:
    _, p, glitches = _plan(session, given)
    seconds, measured = 0.0, True
    for stage in _stages(p):
        table = {"train": Model, "map": Map, "cluster": Clustering}[stage]
        timed = select(table.parameters, table.glitches, table.seconds)
        timed = timed.where(table.seconds.is_not(None)).order_by(table.id.desc()).limit(50)
        rates = [
            took / _work(stage, ModelParameters.among(values), count)
            for values, count, took in session.execute(timed)
            if took and count and values.get("recipe", p.recipe) == p.recipe
        ]
        measured &= bool(rates)
        usual = _USUAL[p.recipe if stage == "train" else stage]
        seconds += _work(stage, p, glitches) * next(iter(rates), usual)
    return Estimate(glitches, math.ceil(seconds), measured)


def _work(stage: str, p: ModelParameters, glitches: int) -> float:
    if stage != "train":
        return glitches + _LEAST_GLITCHES
    # Reading and embedding a glitch, in units of training on one.
    embedding = 0.3 if p.recipe == "paper" else 8
    return p.epochs * p.steps(glitches) * p.batch_size + embedding * glitches


def _stages(parameters: RetrainParameters) -> tuple[str, ...]:
    return LEARNING[LEARNING.index(_FIRST_STAGE[parameters.redo]) :]


def _plan(session: Session, given: Json) -> tuple[Run, RetrainParameters, int]:
    """Return the current run, the new parameters and how many glitches pass their cuts."""
    earlier = find_run(session, None)
    cuts = CutParameters.pick(earlier.parameters)  # which no change of recipe should drop
    p = RetrainParameters.resolve(cuts | given, earlier.parameters)
    before = LearntParameters.among(earlier.parameters)
    if earlier.model_id is None and (p.redo != "model" or p.warm_start):
        raise ConflictError(f"The current run has no model to begin from. {earlier.note}")
    kept = [*ModelParameters.model_fields, *CutParameters.model_fields] * (p.redo != "model")
    kept += [*MapParameters.model_fields] * (p.redo == "clusters")
    for name in kept:
        if getattr(p, name) != getattr(before, name):
            raise UserError(f"Redoing only the {p.redo} cannot change {name}.")
    if p.warm_start and (p.recipe, p.latent_size) != (before.recipe, before.latent_size):
        raise UserError("A warm start cannot change the recipe or latent_size.")

    glitches = count_eligible(session, earlier, p)
    if glitches < FEWEST_TO_TRAIN:
        which = " and pass the cuts" * any(CutParameters.pick(p.model_dump()).values())
        raise (UserError if which else ConflictError)(
            f"Training needs at least {FEWEST_TO_TRAIN} glitches, and only {glitches} of the "
            f"current run have scans{which}."
        )
    p.check_fits(glitches)
    return earlier, p, glitches
