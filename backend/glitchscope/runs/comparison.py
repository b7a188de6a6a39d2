"""What became of one run's clusters in another."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from glitchscope.runs.views import RunView

Outcome = Literal["new", "split", "merged", "regrouped", "gone", "kept"]
# Two clusters are related if they share this much of the earlier one, or most of the later one.
LEAST_SHARE = 0.2


@dataclass(frozen=True)
class Part:
    cluster: int
    name: str | None
    colour: int
    size: int


@dataclass(frozen=True)
class Flow:
    """How many glitches went from an earlier cluster to a later one."""

    earlier: int
    later: int
    glitches: int


@dataclass(frozen=True)
class Change:
    """Related clusters of two runs. `regrouped` is a split and a merge at once."""

    outcome: Outcome
    earlier: list[Part]
    later: list[Part]
    flows: list[Flow]


def compare_runs(earlier: RunView, later: RunView) -> list[Change]:
    """Return the changes, the most surprising first."""
    places = earlier.cut.points.index(later.cut.points.id)
    was = np.r_[earlier.cut.cluster, -1][places]
    flows = []
    for key, members in later.cut.members.items():
        sources, counts = np.unique(was[members], return_counts=True)
        for source, count in zip(sources.tolist(), counts.tolist(), strict=True):
            if source >= 0 and (
                count >= LEAST_SHARE * len(earlier.cut.members[source]) or 2 * count > len(members)
            ):
                flows.append(Flow(source, key, count))

    groups: list[tuple[set[int], set[int]]] = [({key}, set()) for key in earlier.names]
    for key in later.names:
        linked = {flow.earlier for flow in flows if flow.later == key}
        related = [group for group in groups if group[0] & linked]
        groups = [group for group in groups if group not in related]
        groups.append(
            (
                {old for group in related for old in group[0]},
                {key, *(new for group in related for new in group[1])},
            )
        )
    changes = [
        Change(
            _outcome(len(old), len(new)),
            _parts(earlier, old),
            _parts(later, new),
            [flow for flow in flows if flow.later in new],
        )
        for old, new in groups
    ]
    return sorted(
        changes,
        key=lambda c: (get_args(Outcome).index(c.outcome), -sum(part.size for part in c.later)),
    )


def _outcome(earlier: int, later: int) -> Outcome:
    if not earlier or not later:
        return "gone" if earlier else "new"
    if earlier == 1:
        return "kept" if later == 1 else "split"
    return "merged" if later == 1 else "regrouped"


def _parts(view: RunView, keys: set[int]) -> list[Part]:
    return [
        Part(key, naming.name, naming.colour, len(view.cut.members[key]))
        for key, naming in view.names.items()
        if key in keys
    ]
