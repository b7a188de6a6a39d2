"""Recognise the glitches that an earlier dataset found, so that they keep their ids and labels."""

from bisect import bisect_left
from collections import defaultdict

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import DATASET_ORDER, Glitch, Trigger

# A trigger is a known glitch if it peaks this close to it, or spans it. The peak of a long
# glitch can move by a second when the noise estimate changes.
SAME_GLITCH_SECONDS = 0.1


def identify_glitches(session: Session, dataset_id: int) -> int:
    """Give each trigger of a dataset its glitch, and return how many triggers there are."""
    revise(session)
    timed: dict[str | None, list[tuple[float, int]]] = defaultdict(list)
    imported: dict[str, int] = {}
    known = select(Glitch.id, Glitch.ifo, Glitch.time, Glitch.source_id).order_by(Glitch.time)
    for glitch_id, ifo, time, source_id in session.execute(known):
        if time is not None:
            timed[ifo].append((time, glitch_id))
        if source_id is not None:
            imported[source_id] = glitch_id

    triggers = session.execute(
        select(Trigger.id, Trigger.ifo, Trigger.time, Trigger.start, Trigger.end, Trigger.source_id)
        .where(Trigger.dataset_id == dataset_id)
        .order_by(*DATASET_ORDER)
    ).all()
    candidates: list[tuple[float, int, int]] = []
    for trigger_id, ifo, time, start, end, source_id in triggers:
        if source_id in imported:
            candidates.append((0, trigger_id, imported[source_id]))
        elif time is not None:
            low = bisect_left(timed[ifo], ((start or time) - SAME_GLITCH_SECONDS,))
            high = bisect_left(timed[ifo], ((end or time) + SAME_GLITCH_SECONDS,))
            candidates += [
                (abs(t - time), trigger_id, glitch) for t, glitch in timed[ifo][low:high]
            ]

    matches: dict[int, int] = {}
    taken: set[int] = set()
    for _, trigger_id, glitch_id in sorted(candidates):
        if trigger_id not in matches and glitch_id not in taken:
            matches[trigger_id] = glitch_id
            taken.add(glitch_id)

    new = [trigger for trigger in triggers if trigger.id not in matches]
    last = session.scalar(select(func.max(Glitch.id))) or 0
    insert_rows(
        session, Glitch, [{"ifo": t.ifo, "time": t.time, "source_id": t.source_id} for t in new]
    )
    ids = session.scalars(select(Glitch.id).where(Glitch.id > last).order_by(Glitch.id))
    matches.update(zip((trigger.id for trigger in new), ids, strict=True))
    if matches:
        session.execute(update(Trigger), [{"id": t, "glitch_id": g} for t, g in matches.items()])
    return len(triggers)
