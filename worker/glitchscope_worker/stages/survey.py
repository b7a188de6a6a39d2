"""Fill shards with triggers and scans, from strain or from Gravity Spy's images."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import torch
from sqlalchemy import select
from sqlalchemy.orm import undefer

from glitchscope import scanformat
from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Dataset, Segment, Shard, Trigger
from glitchscope_worker.readers import frames
from glitchscope_worker.readers.triggers import NUMBERS, TEXTS
from glitchscope_worker.scanfiles import ScanWriter
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.filling import Found, fill_from_images, fill_from_strain
from glitchscope_worker.stages.hardware import choose_device

_BLANK = dict.fromkeys((*NUMBERS, *TEXTS, "scan_q", "no_scan")) | {"injection": False}


def run(context: Context) -> None:
    device = choose_device(context.catalog.settings)
    with context.catalog.session() as session:
        left = select(Shard).where(Shard.id.in_(context.task.shards), Shard.path.is_(None))
        shards = session.scalars(left.options(undefer(Shard.plan)).order_by(Shard.id)).all()
        datasets = {shard.id: session.get_one(Dataset, shard.dataset_id) for shard in shards}

    def fill(shard: Shard) -> None:
        folder, images = context.folder("scans", f"shard-{shard.id}"), "images" in shard.plan
        with closing(ScanWriter(folder, planes=1 if images else 2)) as scans:
            if images:
                found = fill_from_images(shard, scans)
            else:
                found = fill_from_strain(shard, datasets[shard.id], scans, device)
        _publish(context, shard.id, folder, found)

    if any(file["format"] == "gwf" for shard in shards for file in shard.plan.get("files", ())):
        frames.start()
    # A thread to a shard scales better than torch's threads within each small FFT.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, shards))
    with context.finish():
        pass


def _publish(context: Context, shard_id: int, folder: Path, found: Found) -> None:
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
            _BLANK | owner | {"shard_id": shard_id, "slot": slot} | trigger
            for slot, trigger in enumerate(found.triggers + found.unscanned)
        ]
        insert_rows(session, Trigger, rows)
        insert_rows(session, Segment, [owner | segment for segment in found.segments])
        dataset = session.get_one(Dataset, shard.dataset_id)
        skipped = [{"path": error.path, "reason": error.reason} for error in found.errors]
        dataset.skipped = list({file["path"]: file for file in dataset.skipped + skipped}.values())
