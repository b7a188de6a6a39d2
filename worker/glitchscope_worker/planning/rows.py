"""Write a planned dataset to the catalog: its files, its shards, and what needs no survey."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy.orm import Session

from glitchscope import scanformat
from glitchscope.catalog.bulk import BATCH, execute_many
from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import LONGEST_SEGMENT
from glitchscope.catalog.tables import Dataset, Json, Segment, Shard, Source
from glitchscope.jobs.report import IntakeReport
from glitchscope_worker.planning.describe import no_strain
from glitchscope_worker.planning.prepare import Prepared, scan_top
from glitchscope_worker.planning.work import Piece, Work
from glitchscope_worker.readers.gravityspy import FREQUENCY_RANGE
from glitchscope_worker.readers.triggers import NUMBERS, TEXTS
from glitchscope_worker.scanfiles import ScanWriter

IMAGES_PER_SHARD = 256


def add_dataset(
    session: Session, prepared: Prepared, work: Work, report: IntakeReport, fingerprint: str
) -> Dataset:
    inputs, survey, first = prepared.inputs, prepared.survey, prepared.first
    tops = {scan_top(survey, file.rate) for file in work.sources} or {survey.f_max}
    axes = FREQUENCY_RANGE[0], FREQUENCY_RANGE[1], FREQUENCY_RANGE[1]
    if not inputs.images:
        axes = (
            (first.f_min, first.f_max, first.f_common)
            if first
            else (survey.f_min, max(tops), min(tops))
        )
    dataset = Dataset(
        fingerprint=fingerprint,
        parameters=survey.model_dump(),
        kind="images" if inputs.images else "strain" if work.pieces else "triggers",
        simulated=report.simulated,
        f_min=axes[0],
        f_max=axes[1],
        f_common=axes[2],
        skipped=[file.model_dump() for file in report.skipped],
        report=report.model_dump(exclude={"skipped"}),
    )
    session.add(dataset)
    session.flush()
    owner = {"dataset_id": dataset.id}
    insert_rows(session, Source, [owner | asdict(file) for file in work.sources])
    insert_rows(session, Segment, [owner | row for row in _segment_rows(work)])
    for piece in work.pieces:
        stretch = piece.stretch
        top = min(dataset.f_max, scan_top(survey, stretch.files[0].rate))
        place = {"ifo": stretch.files[0].ifo, "start": stretch.start, "end": stretch.end}
        session.add(Shard(**owner, **place, plan=_plan(piece), f_max=top))
    # In the order of their ids, which says nothing of their classes.
    images = [asdict(image) for image in sorted(inputs.images, key=lambda image: image.source_id)]
    for start in range(0, len(images), IMAGES_PER_SHARD):
        plan = {"images": images[start : start + IMAGES_PER_SHARD]}
        session.add(Shard(**owner, plan=plan, f_max=dataset.f_max))
    session.flush()
    return dataset


def add_unscanned(session: Session, dataset: Dataset, work: Work, home: Path, folder: str) -> None:
    """Add the triggers that have no strain, as shards that are done and have empty arrays."""
    for ifo, rows in work.unscanned.items():
        # SQLite's driver binds None or a bool several times slower than a number.
        filled = [name for name in (*NUMBERS, *TEXTS) if rows[name].notna().any()]
        names = ["dataset_id", "shard_id", "no_scan", "slot", *filled]
        quoted, marks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
        statement = f'INSERT INTO "trigger" (listed, {quoted}) VALUES (FALSE, {marks})'
        shard = Shard(dataset_id=dataset.id, plan={}, ifo=ifo, f_max=dataset.f_max)
        session.add(shard)
        session.flush()
        shard.path, shard.format = f"{folder}/shard-{shard.id}", scanformat.VERSION
        (home / shard.path).mkdir(parents=True, exist_ok=True)
        ScanWriter(home / shard.path, planes=2).close()
        same = list(map(repeat, (dataset.id, shard.id, no_strain(ifo))))
        for start in range(0, len(rows), BATCH):
            columns = _columns(rows.iloc[start : start + BATCH], filled).values()
            slots = range(start, len(rows))
            execute_many(session, statement, zip(*same, slots, *columns, strict=False))


def _columns(rows: pd.DataFrame, names: Sequence[str] = (*NUMBERS, *TEXTS)) -> dict[str, list[Any]]:
    """Return lists of Python's own values, with None for what is missing."""
    return {
        name: np.where(rows[name].isna(), None, rows[name].to_numpy()).tolist()  # type: ignore[call-overload]
        for name in names
    }


def _plan(piece: Piece) -> Json:
    return {
        "files": list(map(asdict, piece.stretch.files)),
        "origin": piece.stretch.origin,
        "search": piece.search,
        "segments": None if piece.segments is None else piece.segments.tolist(),
        "triggers": None if piece.triggers is None else _columns(piece.triggers),
    }


def _segment_rows(work: Work) -> list[Json]:
    return [
        {"ifo": ifo, "reason": reason, "start": low, "end": min(low + LONGEST_SEGMENT, end)}
        for ifo, reason, spans in work.segments
        for start, end in spans.tolist()
        for low in np.arange(start, end, LONGEST_SEGMENT).tolist()
    ]
