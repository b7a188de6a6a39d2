"""The names and colours of clusters, which follow from the labels on their members."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.labels import families_in_use, free_colour
from glitchscope.catalog.tables import Glitch
from glitchscope.runs.cut import Cut


@dataclass(frozen=True)
class Naming:
    name: str | None
    colour: int


def name_clusters(session: Session, cut: Cut) -> dict[int, Naming]:
    """Name each cluster, the largest first, after the family that most of its members have."""
    families = {family.id: family for family in families_in_use(session)}
    labelled = select(Glitch.id, Glitch.family_id).where(Glitch.family_id.is_not(None))
    rows = [tuple(row) for row in session.connection().execute(labelled)]
    glitch_ids, family_ids = np.array(rows, np.int64).reshape(-1, 2).T
    index = cut.points.index(glitch_ids)
    family_of = np.zeros(len(cut.cluster), np.int64)
    family_of[index[index >= 0]] = family_ids[index >= 0]

    names: dict[int, Naming] = {}
    shown: set[int] = set()
    reserved = {family.colour for family in families.values()}
    own = {cluster.colour for cluster in cut.clusters}
    for cluster in sorted(cut.clusters, key=lambda cluster: -len(cut.members[cluster.id])):
        votes = np.bincount(family_of[cut.members[cluster.id]])
        family = families.get(int(votes.argmax())) if 2 * votes.max() > votes.sum() else None
        if family and family.colour not in shown:
            colour = family.colour
        elif cluster.colour not in reserved:
            colour = cluster.colour
        else:
            colour = free_colour(reserved | own | shown)
        shown.add(colour)
        names[cluster.id] = Naming(family.name if family else None, colour)
    return names
