"""Find the glitch that each row of another installation's table stands for."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.identity import SAME_GLITCH_SECONDS
from glitchscope.catalog.tables import Trigger
from glitchscope.export.timeline import Glitches, glitches_by_detector

NONE, SEVERAL = 0, -1  # in place of a glitch's id
SAME_TIME = 1e-3
# Two files may both number their triggers from 1, so an id counts only near the right time.
_SAME_SOURCE_SECONDS = 5

Floats = NDArray[np.float64]
Ids = NDArray[np.int64]


def match(session: Session, rows: pd.DataFrame) -> tuple[Ids, Floats]:
    """Return each row's glitch, and how many seconds from its peak the row is.

    `rows` has the columns `source_id`, `ifo`, `time`, `snr` and `frequency`. Any may be empty.
    """
    ids, gaps = _by_source_id(session, rows), np.zeros(len(rows))
    times = rows["time"].to_numpy(float)
    left = np.flatnonzero((ids <= NONE) & np.isfinite(times))
    if not len(left):
        return ids, gaps
    # A spreadsheet saves a time as it shows it, which by default is to the whole second.
    slack = next((10.0**-digits / 2 for digits in (0, 1, 2) if _rounded(times, digits)), 0)
    ifos = rows["ifo"].fillna("").astype(str).str.upper().to_numpy()
    measures = rows[["snr", "frequency"]].to_numpy(float)
    ids[left] = NONE
    for ifo, glitches in glitches_by_detector(session, Trigger.glitch_id.is_not(None)):
        own = left[(ifos[left] == ifo) | (ifos[left] == "")]
        found, gap = _by_time(glitches, times[own], measures[own], slack)
        own, gap, found = own[found != NONE], gap[found != NONE], found[found != NONE]
        ids[own], gaps[own] = np.where(ids[own] == NONE, found, SEVERAL), gap
    return ids, gaps


def _rounded(times: Floats, digits: int) -> bool:
    return bool(np.nanmax(np.abs(times - times.round(digits))) < 1e-6)


def _by_source_id(session: Session, rows: pd.DataFrame) -> Ids:
    ids = np.full(len(rows), NONE)
    wanted = set(rows["source_id"].dropna())
    if not wanted:
        return ids
    known = defaultdict(list)
    query = select(Trigger.source_id, Trigger.glitch_id, Trigger.ifo, Trigger.time).where(
        Trigger.source_id.is_not(None), Trigger.glitch_id.is_not(None)
    )
    for source_id, *glitch in session.connection().execute(query):
        if source_id in wanted:
            known[source_id].append(glitch)
    cells = zip(rows["source_id"], rows["ifo"].fillna(""), rows["time"], strict=True)
    for row, (source_id, ifo, time) in enumerate(cells):
        found = {
            glitch_id
            for glitch_id, its_ifo, its_time in known.get(source_id, ())
            if not (ifo and its_ifo and ifo.upper() != its_ifo)
            and not (its_time is not None and abs(its_time - time) > _SAME_SOURCE_SECONDS)
        }
        ids[row] = SEVERAL if len(found) > 1 else next(iter(found), NONE)
    return ids


def _by_time(
    glitches: Glitches, times: Floats, measures: Floats, slack: float
) -> tuple[Ids, Floats]:
    """A row is a glitch if it peaks close to it or within it, as when a run finds one again.

    Where times that were rounded by `slack` cannot tell neighbours apart, SNR and frequency do.
    """
    # Enough neighbours for a crowded second, each measured by several datasets.
    steps, places = np.arange(-16, 16), np.searchsorted(glitches["time"], times)
    ids, gaps = np.full(len(times), NONE), np.zeros(len(times))
    for first in range(0, len(times), 10_000):
        part = slice(first, first + 10_000)
        around, time = glitches.take(places[part, None] + steps, mode="clip"), times[part, None]
        reach = SAME_GLITCH_SECONDS + slack
        close = (around["start"] - reach <= time) & (time <= around["end"] + reach)
        gap = np.where(close, np.maximum(np.abs(around["time"] - time) - slack, 0), np.inf)
        best = close & (gap <= gap.min(1, keepdims=True) + 1e-6)
        alike = (
            best
            & np.isclose(around["snr"], measures[part, :1], rtol=1e-4)
            & np.isclose(around["frequency"], measures[part, 1:], rtol=1e-4)
        )
        best = np.where(alike.any(1, keepdims=True), alike, best)
        found = np.where(best, around["id"], NONE)
        several = (best & (found != found.max(1, keepdims=True))).any(1)
        ids[part], gaps[part] = np.where(several, SEVERAL, found.max(1)), gap.min(1)
    return ids, gaps
