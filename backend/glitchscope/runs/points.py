"""A run's glitches as columns."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

NOVELTY_NEIGHBOURS = 10
# Of glitches from a known family, about one in a hundred is stranger than this.
UNFAMILIAR = 1.5


@dataclass(frozen=True)
class Points:
    """One entry for each glitch, in the order in which they joined the run. NaN is no value.

    The *learnt* glitches are those that the clustering was made from. The others with a scan were
    *placed* among them afterwards.
    """

    id: Indices
    trigger: Indices
    time: Floats
    frequency: Floats
    snr: Floats
    duration: Floats
    detector: NDArray[np.int32]  # a place in `detectors`, or -1
    reference: NDArray[np.int32]  # a place in `references`, or -1
    has_scan: Mask
    latent: NDArray[np.float32]  # (glitches, latent size)
    reach: Floats  # the mean latent distance to its nearest learnt glitches
    position: Floats  # (glitches, 3)
    leaf: Indices  # -1 for an outlier
    learnt: Mask
    neighbours: NDArray[np.int32]  # (glitches, k): places of learnt glitches, the nearest first
    detectors: list[str]
    references: list[str]

    def index(self, glitch_ids: Indices) -> Indices:
        """Return where each glitch is in the columns, or -1."""
        return self._places[np.minimum(glitch_ids, len(self._places) - 1)]

    @cached_property
    def version(self) -> tuple[int, int]:
        """Differs between any two states of one run."""
        return len(self.id), int(self.has_scan.sum())

    @cached_property
    def embedded(self) -> Mask:
        return np.asarray(np.isfinite(self.latent[:, :1]).any(1))

    @cached_property
    def squared_lengths(self) -> NDArray[np.float32]:
        return np.asarray(np.einsum("ij,ij->i", self.latent, self.latent))

    @cached_property
    def reference_label(self) -> list[str | None]:
        labels: list[str | None] = np.array([*self.references, None])[self.reference].tolist()
        return labels

    @cached_property
    def strangeness(self) -> Floats:
        """How many times further a glitch is from its neighbours than they are from theirs."""
        return strangeness(self.reach, self.reach, self.neighbours)

    @cached_property
    def novelty(self) -> Floats:
        """About 1 for an ordinary glitch, and higher for a less familiar one.

        Strangeness alone forgives whatever lands beside a loose family, and distance alone blames
        that family's own members. This is their geometric mean.
        """
        usual = np.median(self.reach[self.learnt]) if self.learnt.any() else np.nan
        return np.asarray(np.sqrt(self.strangeness * self.reach / np.maximum(usual, 1e-9)))

    def extended(self, more: Self) -> Self:
        """Append glitches whose `detectors` and `references` begin with these."""
        arrays = {
            field.name: np.concatenate([getattr(self, field.name), getattr(more, field.name)])
            for field in fields(self)
            if isinstance(getattr(self, field.name), np.ndarray)
        }
        return type(self)(**arrays, detectors=more.detectors, references=more.references)

    @cached_property
    def _places(self) -> Indices:
        places = np.full(self.id.max(initial=0) + 2, -1)
        places[self.id] = np.arange(len(self.id))
        return places


def strangeness(reach: Floats, known_reach: Floats, neighbours: NDArray[np.integer]) -> Floats:
    if not neighbours.size:
        return np.full(len(reach), np.nan)
    around: Floats = known_reach[neighbours[:, :NOVELTY_NEIGHBOURS]].mean(1)
    return reach / np.maximum(around, 1e-9)
