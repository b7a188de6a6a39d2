"""Read batches from the scan store, which has a folder of two arrays for each shard."""

import io
from pathlib import Path

import numpy as np
import torch
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import DATASET_ORDER, Shard, Trigger


class ScanReader:
    """One kind of array, `IMAGES_FILE` or `VIEWS_FILE`, for a whole dataset in its order."""

    def __init__(
        self, session: Session, home: Path, dataset_id: int, name: str, device: torch.device
    ) -> None:
        self.device = device
        rows = session.execute(
            select(Trigger.id, Trigger.glitch_id, Shard.path, Trigger.slot)
            .join(Shard)
            .where(Trigger.dataset_id == dataset_id)
            .order_by(*DATASET_ORDER)
        ).all()
        self.trigger_ids = [row.id for row in rows]
        self.glitch_ids = [row.glitch_id for row in rows]
        files = {path: home / path / name for path in {row.path for row in rows}}
        # Read by offset, since maps would hold a descriptor a shard and count as our own memory.
        starts = {}
        for path, file in files.items():
            array = np.load(file, mmap_mode="r")
            starts[path], self.shape = array.offset, array.shape[1:]
        size = int(np.prod(self.shape))
        self._places = [(str(files[row.path]), starts[row.path] + row.slot * size) for row in rows]

    def __call__(self, indices: torch.Tensor) -> tuple[torch.Tensor]:
        scans = np.empty((len(indices), *self.shape), np.uint8)
        for scan, index in zip(scans, indices.tolist(), strict=True):
            path, offset = self._places[index]
            with io.FileIO(path) as file:
                file.seek(offset)
                file.readinto(scan.data)
        return (torch.from_numpy(scans).to(self.device),)
