"""Read batches from the scan store, which has a folder of two arrays for each shard."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Shard, Trigger
from glitchscope.scanformat import check_version


class ScanReader:
    """One kind of array, `IMAGES_FILE` or `VIEWS_FILE`, for some triggers in a given order."""

    def __init__(
        self, session: Session, home: Path, triggers: Sequence[int], name: str, device: torch.device
    ) -> None:
        self.device = device
        query = select(Trigger.id, Shard.path, Shard.format, Trigger.slot).join(Shard)
        found = {
            row.id: row
            for first in range(0, len(triggers), 10_000)
            for row in session.execute(
                query.where(Trigger.id.in_(triggers[first : first + 10_000]))
            )
        }
        rows = [found[key] for key in triggers]
        for version in {row.format for row in rows}:
            check_version(version)
        files = {path: home / path / name for path in {row.path for row in rows}}
        # Read by offset, since maps would hold a descriptor a shard and count as our own memory.
        starts = {}
        for path, file in files.items():
            array = np.load(file, mmap_mode="r")
            starts[path], self.shape = array.offset, array.shape[1:]
        size = int(np.prod(self.shape))
        self._places = [(str(files[row.path]), starts[row.path] + row.slot * size) for row in rows]

    def __len__(self) -> int:
        return len(self._places)

    def __call__(self, indices: torch.Tensor) -> tuple[torch.Tensor]:
        pinned = self.device.type == "cuda"  # so that the copy to the GPU need not be waited for
        scans = torch.empty((len(indices), *self.shape), dtype=torch.uint8, pin_memory=pinned)
        for scan, index in zip(scans.numpy(), indices.tolist(), strict=True):
            path, offset = self._places[index]
            with io.FileIO(path) as file:
                file.seek(offset)
                file.readinto(scan.data)
        return (scans.to(self.device, non_blocking=True),)
