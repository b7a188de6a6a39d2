"""Keep recent runs in memory, so that a request need not read their glitches again."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from threading import Lock, Thread
from typing import Generic, TypeVar

import numpy as np
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import current_run, find_run, has_revised, revision
from glitchscope.catalog.tables import Cluster, Run
from glitchscope.catalog.timeline import Timeline
from glitchscope.errors import ConflictError, UserError
from glitchscope.runs.candidates import find_candidates
from glitchscope.runs.cut import Cut
from glitchscope.runs.editing import active_clusters
from glitchscope.runs.loading import last_addition, points_up_to
from glitchscope.runs.naming import name_clusters
from glitchscope.runs.points import Indices, Points
from glitchscope.runs.suggestions import Suggester, Suggestions
from glitchscope.runs.totals import Totals, add_up
from glitchscope.runs.tree import ClusteringFile
from glitchscope.runs.verdicts import Naming, Verdicts, last_event, read_verdicts
from glitchscope.times import parse_time

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunView:
    """A run at its current cut, with the labels as they stand."""

    run_id: int
    cut: Cut
    verdicts: Verdicts

    @cached_property
    def family_of(self) -> Indices:
        """Each glitch's family id, or 0."""
        return self.verdicts.family_of(self.cut.points.id)

    @cached_property
    def names(self) -> dict[int, Naming]:
        """By cluster id, the largest cluster first."""
        return name_clusters(self.cut, self.family_of, self.verdicts.families)

    @cached_property
    def suggester(self) -> Suggester:
        return Suggester(self.cut, self.family_of, self.verdicts)

    @cached_property
    def proposals(self) -> Suggestions:
        """The suggestion for each glitch that has no label."""
        family = np.zeros_like(self.family_of)
        confidence = np.full(len(family), np.nan)
        unlabelled = np.flatnonzero(self.family_of == 0)
        found = self.suggester.suggest(unlabelled)
        family[unlabelled], confidence[unlabelled] = found.family, found.confidence
        return Suggestions(family, confidence)


class RunViews:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._points = _Recent[tuple[int, Points]](3)
        self._files = _Recent[ClusteringFile](3)
        self._cuts = _Recent[Cut](3)
        self._views = _Recent[RunView](3)
        self._latest = _Recent[RunView](2)
        self._candidates = _Recent[list[Indices]](3)
        self._verdicts = _Recent[Verdicts](1)
        self._timelines = _Recent[Timeline](3)
        self._totals = _Recent[Totals](100)

    def view(self, session: Session, run: Run) -> RunView:
        """Return a run as it stands. Within a change, call it only before writing anything."""
        if has_revised(session):
            return self._view(session, run)
        return self._latest.get((run.token, revision(session)), lambda: self._view(session, run))

    def _view(self, session: Session, run: Run) -> RunView:
        cut, verdicts = self.cut(session, run), self.verdicts(session)
        return self._views.get((cut, verdicts.last), lambda: RunView(run.id, cut, verdicts))

    def cut(self, session: Session, run: Run) -> Cut:
        points = self.points(session, run)
        file = self.file(run) if run.clustering_id else None
        clusters = active_clusters(session, run.clustering_id)
        key = (run.token, points.version, *((cluster.id, cluster.colour) for cluster in clusters))
        return self._cuts.get(key, lambda: Cut(points, file, _copies(clusters)))

    def points(self, session: Session, run: Run) -> Points:
        load = partial(points_up_to, session, self._catalog.home, run, last_addition(session, run))
        return self._points.update(run.token, load)[1]

    def file(self, run: Run) -> ClusteringFile:
        if run.clustering is None:
            raise ConflictError(f"Run {run.id} has no clusters. {run.note}")
        path = self._catalog.home / run.clustering.path
        return self._files.get(path, lambda: ClusteringFile.load(path))

    def candidates(self, points: Points, run: Run) -> list[Indices]:
        return self._candidates.get((run.token, points.version), lambda: find_candidates(points))

    def verdicts(self, session: Session) -> Verdicts:
        last = last_event(session)
        return self._verdicts.update(None, lambda old: read_verdicts(session, old, last))

    def timeline(self, session: Session, run_id: int | None) -> Timeline:
        """Return what a run, or else the whole catalog, has analysed."""
        run = find_run(session, run_id) if run_id else None
        key = (run.token, last_addition(session, run)) if run else revision(session)
        return self._timelines.get(key, lambda: Timeline(session, run))

    def totals(self, session: Session, run: Run) -> Totals:
        key = (run.token, last_addition(session, run))
        return self._totals.get(key, lambda: add_up(session, run))

    def warm(self) -> None:
        """Begin to load what the first visitor will ask for."""
        Thread(target=self._warm, daemon=True).start()

    def _warm(self) -> None:
        try:
            with self._catalog.session() as session:
                if run := current_run(session):
                    view = self.view(session, run)
                    _ = view.names, view.cut.summaries
            parse_time("2020-04-07")  # loads the leap seconds
        except (OSError, SQLAlchemyError, UserError) as error:
            log.warning("Cannot load the current run: %s", error)


def _copies(clusters: list[Cluster]) -> list[Cluster]:
    """Rows that belong to no session, and so can outlive it."""
    return [
        Cluster(id=row.id, leaves=row.leaves, glitches=row.glitches, colour=row.colour)
        for row in clusters
    ]


class _Recent(Generic[T]):
    """The last few values. Threads that want the same one at once wait for a single load.

    So ask the database whether a value is stale beforehand, and not as part of loading it.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, T] = {}
        self._lock = Lock()

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        return self.update(key, lambda old: load() if old is None else old)

    def update(self, key: Hashable, load: Callable[[T | None], T]) -> T:
        with self._lock:
            value = self._values[key] = load(self._values.pop(key, None))
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
            return value
