"""The classes that a report shows: a run's clusters, narrowed to a selection."""

from dataclasses import dataclass

import numpy as np

from glitchscope.export.report.style import GREY, palette_colour
from glitchscope.runs.points import Floats, Indices
from glitchscope.runs.views import RunView


@dataclass(frozen=True)
class GlitchClass:
    cluster: int | None
    name: str
    colour: str
    members: Indices  # places in the run's columns
    stability: float | None = None

    @property
    def short_name(self) -> str:
        return self.name if len(self.name) <= 24 else f"{self.name[:23]}…"


def find_classes(view: RunView, chosen: Indices) -> list[GlitchClass]:
    """Return the clusters, the largest first, and then whatever is in none."""
    cut, classes = view.cut, []
    names = [naming.name for naming in view.names.values()]
    for key, naming in view.names.items():
        name = naming.name or f"Cluster {key}"
        name += f" ({key})" * bool(naming.name and names.count(naming.name) > 1)
        members = chosen[cut.cluster[chosen] == key]
        colour = palette_colour(naming.colour)
        classes.append(GlitchClass(key, name, colour, members, cut.summaries[key].stability))
    left = chosen[cut.cluster[chosen] < 0]
    classes.append(GlitchClass(None, "Outliers", GREY, left[cut.points.embedded[left]]))
    # With no clusters to tell apart, families are what the run has.
    rest = left[~cut.points.embedded[left]]
    for key, family in view.verdicts.families.items() if not cut.clusters else ():
        own = view.family_of[rest] == key
        classes.append(
            GlitchClass(None, str(family.name), palette_colour(family.colour), rest[own])
        )
        rest = rest[~own]
    classes.append(GlitchClass(None, "Not on the map" if cut.clusters else "No label", GREY, rest))
    return [each for each in classes if len(each.members)]


def spread_of(values: Floats) -> tuple[str, str] | None:
    """Return the median, and the 5th to 95th percentiles, as text."""
    known = values[np.isfinite(values)]
    if not len(known):
        return None
    low, median, high = (
        f"{v:,.0f}" if v >= 10 else f"{v:.2g}" for v in np.percentile(known, [5, 50, 95])
    )
    return median, f"{low}\N{EN DASH}{high}"
