"""Recognise the glitches that an earlier dataset found, so that they keep their ids and labels."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from glitchscope.catalog.bulk import execute_many, read_columns
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import DATASET_ORDER, Glitch, Trigger

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# A trigger is a known glitch if it peaks this close to it, or spans it. The peak of a long
# glitch can move by a second when the noise estimate changes.
SAME_GLITCH_SECONDS = 0.1
SAME_ID_SECONDS = 2  # ids such as 1, 2, 3 recur in every table, so their times must agree too
_NEIGHBOURS = 3  # known glitches either side of a trigger that it may be


def identify_glitches(session: Session, dataset_id: int) -> int:
    """Give each trigger of a dataset its glitch, and return how many triggers there are."""
    revise(session)
    ours = Trigger.dataset_id == dataset_id
    groups = session.execute(
        select(
            Trigger.shard_id,
            Trigger.ifo,
            func.min(func.coalesce(Trigger.start, Trigger.time)),
            func.max(func.coalesce(Trigger.end, Trigger.time)),
            func.max(Trigger.slot),
            func.count(),
            func.count(Trigger.source_id),
        )
        .where(ours)
        .group_by(Trigger.shard_id, Trigger.ifo)
        .order_by(Trigger.shard_id)
    ).all()
    taken = _match_ids(session, dataset_id) if any(group[6] for group in groups) else np.zeros(0)
    for ifo in {group.ifo for group in groups if group.ifo}:
        if timed := [group for group in groups if group.ifo == ifo and group[2] is not None]:
            period = min(group[2] for group in timed), max(group[3] for group in timed)
            _match_times(session, dataset_id, ifo, period, taken)
    slots: dict[int, int] = {}
    for group in groups:
        slots[group.shard_id] = max(slots.get(group.shard_id, 0), group[4] + 1)
    _add_glitches(session, dataset_id, slots)
    return sum(group[5] for group in groups)


def match(times: Floats, starts: Floats, ends: Floats, known: Floats) -> tuple[Indices, Indices]:
    """Pair triggers with the sorted times of `known` glitches, one to one and the closest first.

    Return the indices of each. A start or an end may be NaN.
    """
    low, high = np.fmin(starts, times), np.fmax(ends, times)
    first = np.searchsorted(known, low - SAME_GLITCH_SECONDS)
    last = np.searchsorted(known, high + SAME_GLITCH_SECONDS)
    place = np.searchsorted(known, times)
    steps = range(-_NEIGHBOURS, _NEIGHBOURS)
    near = [np.flatnonzero((first <= place + step) & (place + step < last)) for step in steps]
    triggers = np.concatenate(near)
    glitches = np.concatenate([place[n] + step for n, step in zip(near, steps, strict=True)])
    order = np.lexsort((glitches, triggers, np.abs(known[glitches] - times[triggers])))
    return _one_to_one(triggers[order], glitches[order])


def _one_to_one(left: Indices, right: Indices) -> tuple[Indices, Indices]:
    """Take pairs in order, passing over any of which one side is taken."""
    chosen = [np.empty((2, 0), np.intp)]
    while len(left):
        firsts = [np.unique(side, return_index=True)[1] for side in (left, right)]
        best = np.intersect1d(firsts[0], firsts[1], assume_unique=True)
        chosen.append(np.stack([left[best], right[best]]))
        free = ~np.isin(left, left[best]) & ~np.isin(right, right[best])
        left, right = left[free], right[free]
    left, right = np.concatenate(chosen, axis=1)
    return left, right


def _match_ids(session: Session, dataset_id: int) -> Floats:
    """Match by the ids that files gave, and return the glitches that are thereby taken."""
    apart = func.coalesce(func.abs(Glitch.time - Trigger.time), 0)
    query = (
        select(Trigger.id, Glitch.id, Glitch.time, Trigger.time)
        .join(Glitch, Glitch.source_id == Trigger.source_id)
        .where(Trigger.dataset_id == dataset_id, apart <= SAME_ID_SECONDS)
        .where(func.coalesce(Glitch.ifo == Trigger.ifo, True))
        .order_by(apart, *DATASET_ORDER, Glitch.id)
    )
    columns = read_columns(session, query)
    triggers, glitches = _one_to_one(*columns[:2].astype(np.intp))
    _link(session, triggers, glitches)
    # An image that now has metadata can be recognised by its time from here on.
    gains = columns[0, np.isnan(columns[2]) & ~np.isnan(columns[3])]
    timed = np.isin(triggers, gains)
    execute_many(
        session,
        'UPDATE glitch SET (ifo, "time") = (SELECT ifo, "time" FROM "trigger" WHERE id = ?) '
        "WHERE id = ?",
        zip(triggers[timed].tolist(), glitches[timed].tolist(), strict=True),
    )
    return glitches.astype(np.float64)


def _match_times(
    session: Session, dataset_id: int, ifo: str, period: tuple[float, float], taken: Floats
) -> None:
    near = Glitch.time.between(period[0] - SAME_GLITCH_SECONDS, period[1] + SAME_GLITCH_SECONDS)
    query = select(Glitch.id, Glitch.time).where(Glitch.ifo == ifo, near)
    known = read_columns(session, query.order_by(Glitch.time, Glitch.id))
    glitch_ids, known_times = known[:, ~np.isin(known[0], taken)]
    if len(glitch_ids):
        ids, times, starts, ends = read_columns(
            session,
            select(Trigger.id, Trigger.time, Trigger.start, Trigger.end)
            .where(Trigger.dataset_id == dataset_id, Trigger.ifo == ifo)
            .where(func.coalesce(Trigger.glitch_id, 0) == 0, Trigger.time + 0 >= 0)
            .order_by(*DATASET_ORDER),
        )
        triggers, glitches = match(times, starts, ends, known_times)
        _link(session, ids[triggers].astype(np.intp), glitch_ids[glitches].astype(np.intp))


def _link(session: Session, triggers: Indices, glitches: Indices) -> None:
    order = np.argsort(triggers)
    pairs = zip(glitches[order].tolist(), triggers[order].tolist(), strict=True)
    execute_many(session, 'UPDATE "trigger" SET glitch_id = ? WHERE id = ?', pairs)


def _add_glitches(session: Session, dataset_id: int, slots: dict[int, int]) -> None:
    """Make a glitch of each trigger that has none. Ids follow from slots, so SQL does it all."""
    connection = session.connection()
    first = (session.scalar(select(func.max(Glitch.id))) or 0) + 1
    for shard_id, count in slots.items():
        new = (
            Trigger.dataset_id == dataset_id,
            Trigger.shard_id == shard_id,
            func.coalesce(Trigger.glitch_id, 0) == 0,  # so that SQLite goes by the shard's index
        )
        rows = select(Trigger.slot + first, Trigger.ifo, Trigger.time, Trigger.source_id)
        columns = ["id", "ifo", "time", "source_id"]
        connection.execute(insert(Glitch).from_select(columns, rows.where(*new)))
        connection.execute(update(Trigger).where(*new).values(glitch_id=Trigger.slot + first))
        first += count
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(func.pg_get_serial_sequence("glitch", "id"), first)))
