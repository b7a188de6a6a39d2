"""The colours of Gravity Spy's scans, and their greys."""

import numpy as np
from matplotlib import colormaps

RGB = colormaps["viridis"](np.arange(256))[:, :3]
LUMA_WEIGHTS = (0.2125, 0.7154, 0.0721)
LUMA = RGB @ np.array(LUMA_WEIGHTS)
