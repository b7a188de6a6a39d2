"""Keep recent runs in memory, so that a request need not read their glitches again."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock
from typing import Generic, TypeVar

from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import revision
from glitchscope.catalog.tables import Cluster, Run
from glitchscope.errors import ConflictError
from glitchscope.runs.cut import Cut
from glitchscope.runs.editing import active_clusters
from glitchscope.runs.naming import Naming, name_clusters
from glitchscope.runs.points import Points, load_points
from glitchscope.runs.tree import ClusteringFile

T = TypeVar("T")


@dataclass(frozen=True)
class RunView:
    run_id: int
    cut: Cut
    names: dict[int, Naming]  # by cluster id, the largest cluster first


class RunViews:
    def __init__(self, catalog: Catalog) -> None:
        self._home = catalog.home
        self._points = _Recent[Points]()
        self._files = _Recent[ClusteringFile]()
        self._cuts = _Recent[Cut]()
        self._names = _Recent[dict[int, Naming]]()

    def view(self, session: Session, run: Run) -> RunView:
        """Return a run as it stands. Not for use inside a change, which might yet be undone."""
        labels = revision(session)
        cut = self.cut(session, run)
        key = (run.token, labels, *(cluster.id for cluster in cut.clusters))
        return RunView(run.id, cut, self._names.get(key, lambda: name_clusters(session, cut)))

    def cut(self, session: Session, run: Run) -> Cut:
        points = self.points(session, run)
        file = self.file(run) if run.clustering_id else None
        clusters = active_clusters(session, run.clustering_id)
        key = (run.token, *((cluster.id, cluster.colour) for cluster in clusters))
        return self._cuts.get(key, lambda: Cut(points, file, _copies(clusters)))

    def points(self, session: Session, run: Run) -> Points:
        return self._points.get(run.token, lambda: load_points(session, run))

    def file(self, run: Run) -> ClusteringFile:
        if run.clustering is None:
            raise ConflictError(f"Run {run.id} has no clusters. {run.note}")
        path = self._home / run.clustering.path
        return self._files.get(path, lambda: ClusteringFile.load(path))


def _copies(clusters: list[Cluster]) -> list[Cluster]:
    """Rows that belong to no session, and so can outlive it."""
    return [Cluster(id=row.id, leaves=row.leaves, colour=row.colour) for row in clusters]


class _Recent(Generic[T]):
    """The last few values. Threads that want the same one at once wait for a single load."""

    SIZE = 4

    def __init__(self) -> None:
        self._values: dict[Hashable, T] = {}
        self._lock = Lock()

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        with self._lock:
            value = self._values.pop(key) if key in self._values else load()
            self._values[key] = value
            if len(self._values) > self.SIZE:
                del self._values[next(iter(self._values))]
            return value
