"""Lay out the 3D map, so that it resembles the one before."""

import time

import numpy as np
import torch
from sqlalchemy.orm import Session

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import current_run
from glitchscope.catalog.tables import Map, Position, Run
from glitchscope.parameters.learning import LearningParameters, MapParameters
from glitchscope.runs.loading import current_points
from glitchscope.runs.points import Floats, Indices
from glitchscope_worker.science.alignment import align
from glitchscope_worker.science.mapping import lay_out
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.learning import position_rows, to_learn


def run(context: Context) -> None:
    began = time.monotonic()
    p = LearningParameters.among(context.job.parameters)
    with context.catalog.session() as session:
        new_run = context.run(session)
        points, places = to_learn(session, context.home, new_run)
        old = _earlier_positions(context, session, new_run, points.id[places])
    latents = torch.from_numpy(points.latent[places]).to(choose_device(context.catalog.settings))
    # UMAP scatters separate families at random, so only a start from the old map keeps them in
    # place. That would change the result of a clustering of the map, which is then only turned.
    follows = new_run.parent_id and p.clustering == "graph" and not np.isnan(old).any()
    positions = lay_out(latents, p.map_neighbours, p.min_dist, p.seed, old if follows else None)
    with context.finish() as (session, _, _):
        new = Map(
            model_id=new_run.model_id,
            parameters=p.model_dump(include={"seed", *MapParameters.model_fields}),
            glitches=len(places),
            seconds=time.monotonic() - began,
        )
        session.add(new)
        session.flush()
        rows = position_rows(new.id, points.trigger[places].tolist(), align(positions, old))
        insert_rows(session, Position, rows)
        context.run(session).map_id = new.id


def _earlier_positions(context: Context, session: Session, new_run: Run, ids: Indices) -> Floats:
    """Return where glitches were in the run that this one follows, or NaN."""
    earlier = session.get(Run, new_run.parent_id) if new_run.parent_id else current_run(session)
    if earlier is None or earlier.map_id is None:
        return np.full((len(ids), 3), np.nan)
    points = current_points(session, context.home, earlier)
    return np.vstack([points.position, np.full(3, np.nan)])[points.index(ids)]
