"""Read a run's points from the catalog, or from a snapshot of them in the home's cache."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.tables import Addition, Embedding, Membership, Position, Run, Trigger
from glitchscope.runs.latent import Latents
from glitchscope.runs.points import NOVELTY_NEIGHBOURS, Floats, Indices, Mask, Points
from glitchscope.runs.tree import ClusteringFile

SNAPSHOT_FORMAT = "1"
ROWS_WORTH_A_SNAPSHOT = 5000
_BATCH = 50_000
_NUMBERS = 13  # the query's first columns


def last_addition(session: Session, run: Run) -> int:
    return session.scalar(select(func.max(Addition.id)).filter_by(run_id=run.id)) or 0


def current_points(session: Session, home: Path, run: Run) -> Points:
    """Return the points of a finished run."""
    return points_up_to(session, home, run, last_addition(session, run), None)[1]


def points_up_to(
    session: Session, home: Path, run: Run, last: int, known: tuple[int, Points] | None
) -> tuple[int, Points]:
    """Return points that cover at least the addition `last`, with the last that they do cover.

    Only those not `known` are read.
    """
    path = snapshot_path(home, run)
    covered, earlier = known or _read_snapshot(path) or (-1, None)
    if earlier and covered >= last:
        return covered, earlier
    points = None
    if earlier:
        added = select(Addition.dataset_id).filter_by(run_id=run.id)
        added = added.where(Addition.id > covered, Addition.id <= last).correlate(None)
        points = _load(session, home, run, Trigger.dataset_id.in_(added), earlier)
    # A glitch that now has its first scan is among the new ones, and must replace itself.
    if (
        earlier is None
        or points is None
        or earlier.index(points.id[len(earlier.id) :]).max(initial=-1) >= 0
    ):
        upto = func.coalesce(Addition.id, 0) <= last
        points = _load(session, home, run, in_run(Trigger.dataset_id, run) & upto, None)
    if len(points.id) - (len(earlier.id) if earlier else 0) >= ROWS_WORTH_A_SNAPSHOT:
        _write_snapshot(path, last, points)
    return last, points


def load_points(session: Session, home: Path, run: Run) -> Points:
    """Return the points of a run that may not be finished, with what it has learnt so far."""
    return _load(session, home, run, in_run(Trigger.dataset_id, run), None)


def dataset_points(session: Session, home: Path, run: Run, dataset_id: int) -> Points:
    """Return the points of a dataset that is about to be added to a run."""
    return _load(session, home, run, Trigger.dataset_id == dataset_id, None)


def snapshot_path(home: Path, run: Run) -> Path:
    return home / "cache" / f"points-{run.token}.safetensors"


def _load(
    session: Session, home: Path, run: Run, which: ColumnElement[bool], earlier: Points | None
) -> Points:
    ours = Trigger.id
    query = (
        select(
            *(func.coalesce(Addition.id, 0), Trigger.shard_id, Trigger.slot),
            *(Trigger.glitch_id, Trigger.id, func.coalesce(Membership.leaf, -1)),
            *(Trigger.time, Trigger.frequency, Trigger.snr, Trigger.end - Trigger.start),
            *(Position.x, Position.y, Position.z),
            *(Trigger.ifo, Trigger.reference_label, Trigger.no_scan, Embedding.latent),
            *(Membership.trigger_id, Membership.neighbours),
        )
        .select_from(Trigger)
        .outerjoin(
            Addition, (Addition.dataset_id == Trigger.dataset_id) & (Addition.run_id == run.id)
        )
        .outerjoin(Embedding, (Embedding.trigger_id == ours) & (Embedding.model_id == run.model_id))
        .outerjoin(Position, (Position.trigger_id == ours) & (Position.map_id == run.map_id))
        .outerjoin(
            Membership,
            (Membership.trigger_id == ours) & (Membership.clustering_id == run.clustering_id),
        )
        .where(which)
    )
    detectors, references = ([*earlier.detectors], [*earlier.references]) if earlier else ([], [])
    size = run.model.parameters["latent_size"] if run.model else 0
    known = np.empty((0, 0), np.int32)
    if earlier:
        known = earlier.neighbours[:0]
    elif run.clustering:
        known = ClusteringFile.load(home / run.clustering.path).neighbours

    def batch(rows: Any) -> list[NDArray[Any]]:
        columns = list(zip(*rows, strict=True)) or [()] * (_NUMBERS + 6)
        ifo, reference, no_scan, latent, member, neighbours = columns[_NUMBERS:]
        return [
            np.array(columns[:_NUMBERS], np.float64).T,
            _codes(ifo, detectors),
            _codes(reference, references),
            np.array([reason is None for reason in no_scan], bool),
            _vectors(latent, np.full(size, np.nan, "<f4")),
            np.array(
                [m is not None and n is None for m, n in zip(member, neighbours, strict=True)], bool
            ),
            _vectors(neighbours, np.zeros(known.shape[1], "<i4")),
        ]

    result = session.connection().execute(query.execution_options(yield_per=_BATCH))
    parts = zip(batch([]), *map(batch, result.partitions()), strict=True)
    arrays = [np.concatenate(part) for part in parts]
    order = np.lexsort(arrays[0][:, 2::-1].T)
    order = _once_each(order, arrays[0][order, 3], arrays[3][order])
    numbers, detector, reference, has_scan, latent, learnt, neighbours = (a[order] for a in arrays)

    places = np.flatnonzero(earlier.learnt if earlier else learnt).astype(np.int32)
    reach = np.full(len(latent), np.nan)
    if len(places):  # the stored neighbours count among the learnt glitches alone
        neighbours[learnt] = known
        neighbours = places[neighbours]
        reach = _reach(latent, earlier.latent if earlier else latent, neighbours)
    ids, trigger, leaf = numbers[:, 3:6].T.astype(np.int64, order="C")
    time, frequency, snr, duration = numbers[:, 6:10].T.copy()
    position = numbers[:, 10:].copy()
    points = Points(
        *(ids, trigger, time, frequency, snr, duration, detector, reference, has_scan),
        *(latent, reach, position, leaf, learnt, neighbours, detectors, references),
    )
    return earlier.extended(points) if earlier else points


def _once_each(order: Indices, glitch_ids: Floats, has_scan: Mask) -> Indices:
    """Keep one trigger of each glitch, in the place of its first: the first that has a scan."""
    first = np.unique(glitch_ids, return_index=True)[1]
    preferred = np.argsort(~has_scan, kind="stable")
    best = preferred[np.unique(glitch_ids[preferred], return_index=True)[1]]
    return order[best[np.argsort(first)]]


def _reach(latents: Latents, known: Latents, neighbours: NDArray[np.int32]) -> Floats:
    reach = np.full(len(latents), np.nan)
    for first in range(0, len(latents), 1024):
        part = slice(first, first + 1024)
        apart = known[neighbours[part, :NOVELTY_NEIGHBOURS]] - latents[part, None]
        reach[part] = np.sqrt(np.einsum("ijk,ijk->ij", apart, apart)).mean(1)
    return reach


def _codes(values: tuple[str | None, ...], names: list[str]) -> NDArray[np.int32]:
    """Number the values by their place in `names`, to which new ones are appended."""
    names += sorted(set(filter(None, values)) - set(names))
    places: dict[str | None, int] = {name: place for place, name in enumerate(names)}
    return np.array([places.get(value, -1) for value in values], np.int32)


def _vectors(blobs: tuple[bytes | None, ...], missing: NDArray[Any]) -> NDArray[Any]:
    blank = missing.tobytes()
    joined = b"".join([blob or blank for blob in blobs])
    return np.frombuffer(joined, missing.dtype).reshape(len(blobs), len(missing))


def _read_snapshot(path: Path) -> tuple[int, Points] | None:
    with suppress(OSError, SafetensorError), safe_open(path, "numpy") as file:
        about = file.metadata()
        if about["format"] == SNAPSHOT_FORMAT:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return int(about["last"]), Points(**arrays, **json.loads(about["names"]))
    return None


def _write_snapshot(path: Path, last: int, points: Points) -> None:
    arrays = dict(vars(points))
    names = {name: arrays.pop(name) for name in ("detectors", "references")}
    about = {"format": SNAPSHOT_FORMAT, "last": str(last), "names": json.dumps(names)}
    draft = path.with_suffix(f".{uuid4().hex}")
    with suppress(OSError, SafetensorError):  # a full disk only costs the next reader time
        path.parent.mkdir(exist_ok=True)
        save_file(arrays, draft, about)
        draft.replace(path)
    draft.unlink(missing_ok=True)
