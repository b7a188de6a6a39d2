"""Gather the triggers of one glitch, such as a run of blips or the arches of scattered light."""

import numpy as np

from glitchscope_worker.science.strain.search import Triggers

REACH_SECONDS = 4.0  # no trigger joins a glitch whose peak is further away
IN_SCAN_SECONDS = 2.0  # beyond this a trigger is outside the glitch's scans


def group(triggers: Triggers) -> Triggers:
    """Return one trigger for each glitch, given triggers in time order.

    The loudest trigger leads and takes in its fragments. Groups do not chain, so minutes of
    scattering stay a row of glitches, each of which fits its scans.
    """
    glitches = triggers.copy()
    times = triggers["time"]
    free = np.ones(len(triggers), bool)
    leads = np.zeros(len(triggers), bool)
    for index in np.argsort(-triggers["snr"], kind="stable"):
        if not free[index]:
            continue
        free[index], leads[index] = False, True
        glitch = glitches[index]
        low, high = np.searchsorted(times, times[index] + np.array([-1, 1]) * REACH_SECONDS)
        for other in low + np.argsort(np.abs(times[low:high] - times[index]), kind="stable"):
            if free[other] and _is_fragment(triggers[other], glitch):
                free[other] = False
                glitch["start"] = min(glitch["start"], triggers["start"][other])
                glitch["end"] = max(glitch["end"], triggers["end"][other])
    return glitches[leads]


def _is_fragment(trigger: np.void, glitch: np.void) -> bool:
    outside = abs(trigger["time"] - glitch["time"]) > IN_SCAN_SECONDS
    if outside and trigger["snr"] > glitch["snr"] / 2:
        return False
    gap = max(trigger["start"] - glitch["end"], glitch["start"] - trigger["end"])
    if not 1 / 3 < trigger["frequency"] / glitch["frequency"] < 3:
        return bool(gap < 0.5)
    # In one band, a slow glitch may pause for about as long as it lasts.
    return bool(gap < np.clip(1.5 * (glitch["end"] - glitch["start"]), 1, 2))
