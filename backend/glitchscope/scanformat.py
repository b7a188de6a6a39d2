"""How Q-scans are held in bytes, in memory and on disk.

A byte `b` stands for the energy `exp(b / 16) - 1`, over the row's median. That keeps steps of
6% from the noise up to SNR 3,400, far above the colour limit of Gravity Spy's images. Row 0 of
an image is its lowest frequency.
"""

import numpy as np
from numpy.typing import NDArray

from glitchscope.errors import UserError

VERSION = 1
DURATIONS = (0.5, 1.0, 2.0, 4.0)
SCAN_SIZE = 224
VIEW_SIZE = 64
COLOUR_LIMIT = 25.5
STEPS_PER_E_FOLD = 16
ENERGIES = np.expm1(np.arange(256) / STEPS_PER_E_FOLD)

# The two files in a shard's folder.
IMAGES_FILE = "images.npy"  # (glitches, durations, SCAN_SIZE, SCAN_SIZE)
VIEWS_FILE = "views.npy"  # (glitches, planes, durations, VIEW_SIZE, VIEW_SIZE)

# In a model's folder: colour levels of shape (examples, input or output, panels, rows, columns).
RECONSTRUCTIONS_FILE = "reconstructions.npy"


def check_version(version: int | str | None, known: int = VERSION, what: str = "scans") -> None:
    if str(version) != str(known):
        raise UserError(
            f"A newer Glitchscope stored the {what}, in format {version}. Upgrade to open them."
        )


def colour_levels(limit: float = COLOUR_LIMIT) -> NDArray[np.int64]:
    """Return the place on the colour bar, 0 to 255, of each byte of a scan."""
    return np.array(np.minimum(ENERGIES * 256 / limit, 255), np.int64)
