"""Take glitches through a run's model, and give each a position and a leaf."""

from dataclasses import dataclass, field

import numpy as np
import torch
from sqlalchemy.orm import Session

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.tables import Embedding, Json, Membership, Position, Run
from glitchscope.runs.points import NOVELTY_NEIGHBOURS, UNFAMILIAR, Points, strangeness
from glitchscope.runs.tree import ClusteringFile
from glitchscope_worker.science.neighbours import nearest_among
from glitchscope_worker.science.placement import place
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.learning import embedding_rows, position_rows
from glitchscope_worker.stages.networks import embed


@dataclass
class Placed:
    """Rows that are ready to be written."""

    embeddings: list[Json] = field(default_factory=list)
    positions: list[Json] = field(default_factory=list)
    memberships: list[Json] = field(default_factory=list)

    def keep(self, triggers: set[int]) -> None:
        for rows in vars(self).values():
            rows[:] = [row for row in rows if row["trigger_id"] in triggers]

    def write(self, session: Session) -> None:
        insert_rows(session, Embedding, self.embeddings)
        insert_rows(session, Position, self.positions)
        insert_rows(session, Membership, self.memberships)


def place_points(
    context: Context, session: Session, run: Run, known: Points, new: Points
) -> Placed:
    """Place those of the `new` points that have a scan and were not learnt, among the `known`."""
    wanted = np.flatnonzero(new.has_scan & ~new.learnt)
    if run.model is None or run.map_id is None or run.clustering is None or not len(wanted):
        return Placed()
    device = choose_device(context.catalog.settings)
    triggers = new.trigger[wanted]
    latents = embed(session, context.home, run.model, triggers.tolist(), device)
    learnt = known.learnt
    found = nearest_among(
        latents, torch.from_numpy(known.latent[learnt]).to(device), known.neighbours.shape[1]
    )
    distances, neighbours = found[0].double().cpu().numpy(), found[1].cpu().numpy()
    reach = distances[:, :NOVELTY_NEIGHBOURS].mean(1)

    # The run's own cut, so that the result does not depend on what analysts have split or merged.
    tree = ClusteringFile.load(context.home / run.clustering.path).tree
    cluster_of_leaf = tree.cluster_of_leaf(run.clustering.automatic_cut)
    leaf = known.leaf[learnt]
    placed = place(distances, neighbours, known.position[learnt], leaf, cluster_of_leaf[leaf])
    fits = (strangeness(reach, known.reach[learnt], placed.neighbours) <= UNFAMILIAR) & (
        placed.leaf >= 0
    )

    # A run that shares its model or its map with another may have these rows from that one.
    unembedded, unmapped = ~new.embedded[wanted], np.isnan(new.position[wanted, 0])
    return Placed(
        embedding_rows(
            run.model.id, triggers[unembedded].tolist(), latents.cpu().numpy()[unembedded]
        ),
        position_rows(run.map_id, triggers[unmapped].tolist(), placed.position[unmapped]),
        [
            {
                "clustering_id": run.clustering.id,
                "trigger_id": trigger,
                "leaf": int(own) if inside else None,
                "neighbours": near.astype("<i4").tobytes(),
            }
            for trigger, own, inside, near in zip(
                triggers.tolist(), placed.leaf, fits, placed.neighbours, strict=True
            )
        ],
    )
