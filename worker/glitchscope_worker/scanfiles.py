"""Write a shard's two arrays of scans, a few glitches at a time."""

from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from glitchscope.scanformat import DURATIONS, IMAGES_FILE, SCAN_SIZE, VIEW_SIZE, VIEWS_FILE


class ScanWriter:
    """It uses ordinary writes: through a memory map, a full disk would kill the process."""

    def __init__(self, folder: Path, planes: int) -> None:
        self.count = 0
        self._shapes = (
            (len(DURATIONS), SCAN_SIZE, SCAN_SIZE),
            (planes, len(DURATIONS), VIEW_SIZE, VIEW_SIZE),
        )
        self._files = [(folder / name).open("wb") for name in (IMAGES_FILE, VIEWS_FILE)]
        self._write_headers()

    def add(self, images: NDArray[np.uint8], views: NDArray[np.uint8]) -> None:
        for file, shape, array in zip(self._files, self._shapes, (images, views), strict=True):
            assert array.shape == (len(images), *shape)
            file.write(np.ascontiguousarray(array, np.uint8).data)
        self.count += len(images)

    def close(self) -> None:
        with self._files[0], self._files[1]:
            self._write_headers()

    def _write_headers(self) -> None:
        # NumPy pads a header so that the first axis can grow without moving the data.
        for file, shape in zip(self._files, self._shapes, strict=True):
            file.seek(0)
            header = {"descr": "|u1", "fortran_order": False, "shape": (self.count, *shape)}
            npy.write_array_header_1_0(file, header)
