"""The history of what analysts changed. Every change is an event, which another can undo."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import exists, insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog import families
from glitchscope.catalog.state import revise, revision
from glitchscope.catalog.tables import Cluster, Family, Glitch, Json, LabelChange, LabelEvent, Run
from glitchscope.errors import ConflictError, NotFoundError, StaleError

CHANGE_COLUMNS = LabelChange.__table__.columns.keys()


@dataclass(frozen=True)
class Editor:
    """Who makes a change and, if they say, the revision that they were looking at."""

    author: str | None
    seen: int | None = None


def add_event(
    session: Session,
    description: str,
    author: str | None,
    before: Json | None = None,
    after: Json | None = None,
) -> LabelEvent:
    """`before` and `after` hold the state of a `family`, or a `run` and its `clusters`."""
    revise(session)
    event = LabelEvent(
        description=description,
        author=author,
        revision=revision(session),
        before=before,
        after=after,
    )
    session.add(event)
    session.flush()
    return event


def apply_changes(session: Session, event: LabelEvent) -> None:
    session.execute(
        update(Glitch)
        .where(LabelChange.event_id == event.id, LabelChange.glitch_id == Glitch.id)
        .values(family_id=LabelChange.after)
        .execution_options(synchronize_session=False)
    )


def events_since(session: Session, seen: int | None) -> Iterable[LabelEvent]:
    """Return the events after a revision, the latest first. With no revision there are none."""
    if seen is None:
        return []
    since = select(LabelEvent).where(LabelEvent.revision > seen).order_by(LabelEvent.id.desc())
    return session.scalars(since).all()


def overtaken(event: LabelEvent, what: str) -> StaleError:
    who = event.author or "Someone"
    return StaleError(f"{who} changed {what} since you looked ({event.description}).")


def undone_events(session: Session) -> set[int]:
    """Return the events that were undone, and not redone."""
    undoings = select(LabelEvent.undoes, LabelEvent.id).where(LabelEvent.undoes.is_not(None))
    undone: set[int] = set()
    for event, by in session.execute(undoings.order_by(LabelEvent.id.desc())):
        if event and by not in undone:
            undone.add(event)
    return undone


def undo(session: Session, event_id: int, author: str | None) -> LabelEvent:
    """Put back what was there before an event. Labels that a later one changed are left alone."""
    revise(session)
    undone = session.get(LabelEvent, event_id)
    if undone is None:
        raise NotFoundError(f"There is no label event {event_id}.")
    if session.scalar(select(exists().where(LabelEvent.undoes == event_id))):
        raise ConflictError(f"Label event {event_id} has already been undone.")
    text = undone.description
    description = {"Undid: ": f"Redid: {text[7:]}", "Redid: ": f"Undid: {text[7:]}"}.get(
        text[:7], f"Undid: {text}"
    )
    event = add_event(session, description, author, before=undone.after, after=undone.before)
    event.undoes = event_id
    if undone.before and undone.after:
        restore = _restore_family if "family" in undone.before else _restore_clusters
        restore(session, undone.after, undone.before)

    in_use = families.in_use(session)
    old, later = aliased(LabelChange), aliased(LabelChange)
    withdrawn = [key for key in undone_events(session) if key > event_id]
    standing = select(LabelEvent.id).where(
        LabelEvent.id > event_id, LabelEvent.undoes.is_(None), LabelEvent.id.not_in(withdrawn)
    )
    relabelled = exists().where(
        later.glitch_id == old.glitch_id, (later.event_id + 0).in_(standing)
    )
    changes = (
        select(literal(event.id), old.glitch_id, old.after, old.before)
        .join(Glitch, Glitch.id == old.glitch_id)
        .where(old.event_id == event_id, Glitch.family_id.is_not_distinct_from(old.after))
        .where(~relabelled)
    )
    session.execute(insert(LabelChange).from_select(CHANGE_COLUMNS, changes))
    apply_changes(session, event)
    families.colour_newcomers(session, in_use)
    return event


def _restore_family(session: Session, expected: Json, wanted: Json) -> None:
    family = session.get_one(Family, wanted["family"]["id"])
    now = families.state(family)
    fields = {
        key: value for key, value in wanted["family"].items() if value != expected["family"][key]
    }
    if any(now[key] != expected["family"][key] for key in fields):
        raise ConflictError(f"“{family.name}” has been changed again since. Undo that first.")
    families.change(session, family, **fields)


def _restore_clusters(session: Session, expected: Json, wanted: Json) -> None:
    if session.get_one(Run, wanted["run"]).deleted:
        raise ConflictError(f"Run {wanted['run']} has been deleted.")
    made = [session.get_one(Cluster, key) for key in expected["clusters"]]
    if not all(cluster.active for cluster in made):
        raise ConflictError("Those clusters have been changed again since. Undo that first.")
    for cluster in made:
        cluster.active = False
    for key in wanted["clusters"]:
        session.get_one(Cluster, key).active = True
