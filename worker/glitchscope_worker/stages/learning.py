"""What the stages that learn have in common: which glitches, and the rows that they write."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Json, Run, Trigger
from glitchscope.parameters.learning import CutParameters
from glitchscope.runs.eligible import eligible
from glitchscope.runs.loading import load_points
from glitchscope.runs.points import Indices, Points


def to_learn(session: Session, home: Path, run: Run) -> tuple[Points, Indices]:
    """Return an unfinished run's points, and the places of those that it learns from."""
    points = load_points(session, home, run)
    wanted = select(Trigger.id).where(*eligible(run, CutParameters.among(run.parameters)))
    return points, np.flatnonzero(np.isin(points.trigger, session.scalars(wanted).all()))


def embedding_rows(model_id: int, triggers: list[int], latents: NDArray[np.floating]) -> list[Json]:
    return [
        {"model_id": model_id, "trigger_id": key, "latent": latent.tobytes()}
        for key, latent in zip(triggers, latents.astype("<f4"), strict=True)
    ]


def position_rows(map_id: int, triggers: list[int], positions: NDArray[np.floating]) -> list[Json]:
    return [
        {"map_id": map_id, "trigger_id": key, "x": x, "y": y, "z": z}
        for key, (x, y, z) in zip(triggers, positions.tolist(), strict=True)
    ]
