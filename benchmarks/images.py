"""The cost of each glitch of a Gravity Spy set, in both its forms, on one thread.

python -m benchmarks.images FOLDER [--count N]

FOLDER holds real images in either form. They are repeated under new ids to make up the count.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import closing
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import h5py
import torch

from glitchscope.catalog.tables import Shard
from glitchscope_worker.readers.gravityspy import ImageGlitch
from glitchscope_worker.readers.inputs import Request, inspect_inputs
from glitchscope_worker.scanfiles import ScanWriter
from glitchscope_worker.stages.filling import fill_from_images

PUBLIC_SET = 8000


def repeat(images: list[ImageGlitch], count: int, folder: Path) -> None:
    for number, image in zip(range(count), cycle(images)):
        if image.group:
            with h5py.File(image.paths[0]) as old, h5py.File(folder / "set.h5", "a") as new:
                old.copy(image.group, new, f"{image.label}/train/{number}")
            continue
        (folder / str(image.label)).mkdir(exist_ok=True)
        for path in map(Path, image.paths):
            name = path.name.replace(image.source_id, str(number))
            shutil.copy(path, folder / str(image.label) / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=PUBLIC_SET)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for form, pattern in (("PNG", "*.png"), ("HDF5", "*.h5")):
        images = inspect_inputs(Request(list(map(str, options.folder.rglob(pattern))))).images
        with tempfile.TemporaryDirectory() as name:
            repeat(images, options.count, Path(name))
            began = time.process_time()
            images = inspect_inputs(Request([name])).images
            listed = time.process_time()
            with closing(ScanWriter(Path(name), planes=1)) as scans:
                fill_from_images(Shard(plan={"images": list(map(asdict, images))}), scans)
            if scans.count:
                costs = [
                    1e3 * s / scans.count for s in (listed - began, time.process_time() - listed)
                ]
                print(
                    f"{form}: {scans.count:,} glitches; each takes {costs[0]:.2f} ms to list and "
                    f"{costs[1]:.1f} ms to read, so {PUBLIC_SET:,} take "
                    f"{sum(costs) * PUBLIC_SET / 1e3:.0f} s of CPU"
                )


if __name__ == "__main__":
    main()
