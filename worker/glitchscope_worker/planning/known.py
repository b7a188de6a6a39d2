"""What the current run already has near an update's data. Only that time is looked up."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from glitchscope.catalog.bulk import read_columns
from glitchscope.catalog.state import LONGEST_SEGMENT, held_by
from glitchscope.catalog.tables import Dataset, Job, Run, Segment, Source, Task, Trigger
from glitchscope.files.intervals import Intervals, union
from glitchscope.jobs.lifecycle import ACTIVE
from glitchscope_worker.readers.inputs import Inputs, covered
from glitchscope_worker.readers.strain import StrainFile
from glitchscope_worker.readers.timeline import CONTEXT_SECONDS
from glitchscope_worker.readers.triggers import NUMBERS, TEXTS
from glitchscope_worker.science.strain.series import SHORTEST_SECONDS

_REACH_SECONDS = CONTEXT_SECONDS + SHORTEST_SECONDS


@dataclass
class Known:
    """Of one detector. `files` has the Unix time at which each became known."""

    files: dict[StrainFile, float] = field(default_factory=dict)
    segments: dict[str | None, Intervals] = field(default_factory=dict)  # by reason
    times: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))  # of its triggers
    unscanned: pd.DataFrame | None = None  # its triggers that still wait for their strain

    def having(self, *reasons: str | None) -> Intervals:
        parts = [self.segments[reason] for reason in reasons if reason in self.segments]
        return union(np.concatenate([union([]), *parts]))

    def is_unchanged(self, file: StrainFile) -> bool:
        return file in self.files and Path(file.path).stat().st_mtime <= self.files[file]

    def present(self) -> list[StrainFile]:
        """Return the files that are still there: sites keep only the latest frames."""
        return [file for file in self.files if Path(file.path).exists()]


def look_up(session: Session, run: Run, inputs: Inputs) -> dict[str, Known]:
    times: dict[str, list[float]] = defaultdict(list)
    for ifo, spans in covered(inputs.strain).items():
        times[ifo] += [spans[0, 0], spans[-1, 1]]
    if triggers := inputs.triggers:
        for ifo in triggers.detectors():
            times[ifo] += triggers.rows["time"][triggers.rows["ifo"] == ifo].iloc[[0, -1]].tolist()
        for ifo, spans in triggers.livetime.items():
            times[ifo] += spans.ravel().tolist()
    # The file before this one may be in an update that is still under way.
    busy = select(Job.dataset_id).join(Task).where(Task.state.in_(ACTIVE), Job.kind == "update")
    pending = [key for key in session.scalars(busy) if key is not None]
    known = {}
    for ifo, edges in times.items():
        if edges:
            period = float(min(edges)) - _REACH_SECONDS, float(max(edges)) + _REACH_SECONDS
            known[ifo] = _known(session, run, pending, ifo, period)
            if triggers:
                query = _triggers(run, ifo, period, ["time"])
                (known[ifo].times,) = read_columns(session, query)
            if inputs.strain:
                query = _triggers(run, ifo, period, [*NUMBERS, *TEXTS])
                query = query.where(Trigger.no_scan.is_not(None))
                rows = pd.read_sql(query, session.connection())
                known[ifo].unscanned = rows.astype(dict.fromkeys(NUMBERS, float))
    return known


def _known(
    session: Session, run: Run, pending: list[int], ifo: str, period: tuple[float, float]
) -> Known:
    start, end = period
    sources = (
        select(Dataset.created, *(getattr(Source, column.name) for column in fields(StrainFile)))
        .join_from(Source, Dataset, Dataset.id == Source.dataset_id + 0)
        .where(Source.ifo == ifo, Source.end > start, Source.start < end)
        .where(held_by(Source.dataset_id, run) | (Source.dataset_id + 0).in_(pending))
    )
    files = {StrainFile(*row): created for created, *row in sorted(session.execute(sources))}
    segments = defaultdict(list)
    for reason, *span in session.execute(
        select(Segment.reason, Segment.start, Segment.end).where(
            Segment.ifo == ifo,
            Segment.start.between(start - LONGEST_SEGMENT, end),
            Segment.end > start,
            held_by(Segment.dataset_id, run),
        )
    ):
        segments[reason].append(span)
    return Known(files, {reason: union(spans) for reason, spans in segments.items()})


def _triggers(
    run: Run, ifo: str, period: tuple[float, float], columns: list[str]
) -> Select[*tuple[Any, ...]]:
    return (
        select(*(getattr(Trigger, name) for name in columns))
        .where(Trigger.ifo == ifo, Trigger.time.between(*period))
        .where(Trigger.listed, held_by(Trigger.dataset_id, run))
        .order_by(Trigger.time)
    )
