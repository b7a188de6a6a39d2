"""Turn a new map to face as an old one did."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

Positions = NDArray[np.floating]

FEWEST_SHARED = 10


def align(new: Positions, old: Positions) -> Positions:
    """Rotate, mirror and shift `new` onto `old`, which is NaN for the points that it lacks.

    No distance changes, so neither does any clustering of the map.
    """
    shared = ~np.isnan(old[:, 0])
    if shared.sum() < FEWEST_SHARED:
        return new
    ours, theirs = new[shared].mean(0), old[shared].mean(0)
    turn = orthogonal_procrustes(new[shared] - ours, old[shared] - theirs)[0]
    aligned: Positions = (new - ours) @ turn + theirs
    return aligned
