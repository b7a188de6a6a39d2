"""What every clustering method returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]


@dataclass(frozen=True)
class Hierarchy:
    """Small groups of points, the leaves, and the order in which they merge.

    Row `i` of `merges` joins two nodes into node `leaves + i`, as in SciPy's linkage matrix.
    """

    leaf: Ints  # of each point, or -1 for an outlier
    merges: Ints
    clusters: int  # how many are left at the method's own cut


def by_size(labels: NDArray[np.integer]) -> Ints:
    """Number groups from 0 with no gaps, the largest first."""
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)[group]
