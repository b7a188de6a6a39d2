"""Fill shards with triggers and scans, from strain or from Gravity Spy's images."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import undefer

from glitchscope import scanformat
from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Dataset, Json, Segment, Shard, Trigger
from glitchscope.parameters.data import SurveyParameters
from glitchscope.scanformat import DURATIONS, IMAGES_FILE, SCAN_SIZE, VIEW_SIZE, VIEWS_FILE
from glitchscope_worker.readers.gravityspy import ImageGlitch
from glitchscope_worker.readers.strain import StrainFile, UnreadableError
from glitchscope_worker.readers.timeline import Stretch
from glitchscope_worker.science.images import resample
from glitchscope_worker.science.strain.scans import Layout, draw_scans
from glitchscope_worker.science.strain.search import Search
from glitchscope_worker.science.strain.survey import survey
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device


@dataclass
class _Found:
    triggers: list[Json] = field(default_factory=list)
    segments: list[Json] = field(default_factory=list)
    errors: list[UnreadableError] = field(default_factory=list)


def run(context: Context) -> None:
    device = choose_device(context.catalog.settings)
    with context.catalog.session() as session:
        dataset = context.run(session).dataset
        left = select(Shard).where(Shard.id.in_(context.task.shards), Shard.path.is_(None))
        shards = session.scalars(left.options(undefer(Shard.plan)).order_by(Shard.id)).all()

    def fill(shard: Shard) -> None:
        folder = context.folder("scans", f"shard-{shard.id}")
        strain = dataset.kind == "strain"
        found = _search(shard, dataset, folder, device) if strain else _import(shard, folder)
        _publish(context, shard.id, folder, found)

    # A thread to a shard scales better than torch's threads within each small FFT.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, shards))
    with context.finish():
        pass


def _search(shard: Shard, dataset: Dataset, folder: Path, device: torch.device) -> _Found:
    assert shard.start is not None
    assert shard.end is not None
    p = SurveyParameters(**dataset.parameters)
    search = Search(
        (p.q_min, p.q_max),
        (p.f_min, p.f_max),
        p.mismatch,
        p.snr_threshold,
        p.merge_window,
        p.group_fragments,
    )
    axis, common = (dataset.f_min, dataset.f_max), (dataset.f_min, dataset.f_common)
    layout = Layout((p.scan_q_min, p.scan_q_max), p.mismatch, axis, common)
    files = tuple(StrainFile(**file) for file in shard.plan["files"])
    series, errors = Stretch(files, shard.plan["origin"], shard.start, shard.end).read()
    intervals, parts = survey(series, shard.start, shard.end, shard.plan["origin"], search, device)

    found = _Found(errors=errors)
    found.segments = [{"ifo": shard.ifo, **asdict(interval)} for interval in intervals]
    for _, triggers in parts:
        names = triggers.dtype.names or ()
        found.triggers += [
            dict(zip(names, row, strict=True), ifo=shard.ifo) for row in triggers.tolist()
        ]
    images, views = _create_arrays(folder, len(found.triggers), planes=2)
    slot = 0
    for part, triggers in parts:
        for scans in draw_scans(part, triggers["time"], layout, device):
            for image, view, q in zip(scans.images, scans.views, scans.q, strict=True):
                images[slot], views[slot], found.triggers[slot]["scan_q"] = image, view, float(q)
                slot += 1
    return found


def _import(shard: Shard, folder: Path) -> _Found:
    found = _Found()
    images, views = _create_arrays(folder, len(shard.plan["images"]), planes=1)
    for glitch in (ImageGlitch(**image) for image in shard.plan["images"]):
        try:
            energy = torch.from_numpy(glitch.read())
        except UnreadableError as error:
            found.errors.append(error)
            continue
        slot = len(found.triggers)
        images[slot], views[slot, 0] = resample(energy, SCAN_SIZE), resample(energy, VIEW_SIZE)
        found.triggers.append(
            {"ifo": glitch.ifo, "source_id": glitch.source_id, "reference_label": glitch.label}
        )
    return found


def _create_arrays(
    folder: Path, count: int, planes: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    return (
        _create(folder / IMAGES_FILE, (count, len(DURATIONS), SCAN_SIZE, SCAN_SIZE)),
        _create(folder / VIEWS_FILE, (count, planes, len(DURATIONS), VIEW_SIZE, VIEW_SIZE)),
    )


def _create(path: Path, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    array: NDArray[np.uint8] = open_memmap(path, "w+", np.uint8, shape)
    return array


def _publish(context: Context, shard_id: int, folder: Path, found: _Found) -> None:
    path = context.publish(folder)
    with context.write() as (session, _, task):
        revise(session)
        task.done = min(task.done + 1, task.total)
        shard = session.get_one(Shard, shard_id)
        if shard.path is not None:  # another job on the same dataset was first
            return
        shard.path, shard.format = path, scanformat.VERSION
        owner = {"dataset_id": shard.dataset_id}
        rows = [
            {**owner, "shard_id": shard_id, "slot": i, **t} for i, t in enumerate(found.triggers)
        ]
        insert_rows(session, Trigger, rows)
        insert_rows(session, Segment, [{**owner, **segment} for segment in found.segments])
        dataset = session.get_one(Dataset, shard.dataset_id)
        skipped = [{"path": error.path, "reason": error.reason} for error in found.errors]
        dataset.skipped = list({file["path"]: file for file in dataset.skipped + skipped}.values())
