"""The names and colours of clusters, which follow from the labels on their members."""

from dataclasses import dataclass

import numpy as np

from glitchscope.catalog.families import free_colour
from glitchscope.runs.cut import Cut
from glitchscope.runs.points import Indices
from glitchscope.runs.verdicts import Naming

OFFERS = 3


@dataclass(frozen=True)
class Offer:
    """A name that some members of a cluster carry."""

    name: str
    glitches: int


def name_clusters(cut: Cut, family_of: Indices, families: dict[int, Naming]) -> dict[int, Naming]:
    """Name each cluster, the largest first, after the family that most of its members have.

    Members that were placed after the cluster was made count only once they have a label, so that
    new data does not wear a name away.
    """
    names: dict[int, Naming] = {}
    shown: set[int] = set()
    reserved = {family.colour for family in families.values()}
    own = {cluster.colour for cluster in cut.clusters}
    has_vote = cut.points.learnt | (family_of > 0)
    for cluster in sorted(cut.clusters, key=lambda cluster: -len(cut.members[cluster.id])):
        members = cut.members[cluster.id]
        votes = np.bincount(family_of[members[has_vote[members]]], minlength=1)
        family = families.get(int(votes.argmax())) if 2 * votes.max() > votes.sum() else None
        if family and family.colour not in shown:
            colour = family.colour
        elif cluster.colour not in reserved | shown:
            colour = cluster.colour
        else:
            colour = free_colour(reserved | own | shown)
        shown.add(colour)
        names[cluster.id] = Naming(family.name if family else None, colour)
    return names


def offers(family_of_members: Indices, families: dict[int, Naming]) -> list[Offer]:
    """Return the commonest names among some glitches."""
    counts = np.bincount(family_of_members)
    carried = [key for key in np.argsort(-counts, kind="stable").tolist() if counts[key]]
    found = [Offer(str(families[key].name), int(counts[key])) for key in carried if key in families]
    return found[:OFFERS]
