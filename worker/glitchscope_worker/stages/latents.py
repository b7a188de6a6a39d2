"""Read a model's latents back from the catalog."""

import numpy as np
import torch
from sqlalchemy import select
from sqlalchemy.orm import Session
from torch import Tensor

from glitchscope.catalog.tables import DATASET_ORDER, Embedding, Trigger


def load_latents(session: Session, model_id: int | None) -> tuple[list[int], Tensor]:
    """Return trigger ids and their latents, in the order of the dataset."""
    rows = session.execute(
        select(Trigger.id, Embedding.latent)
        .join(Embedding)
        .where(Embedding.model_id == model_id)
        .order_by(*DATASET_ORDER)
    ).all()
    latents = np.frombuffer(bytearray().join(row.latent for row in rows), "<f4")
    return [row.id for row in rows], torch.from_numpy(latents.reshape(len(rows), -1))
