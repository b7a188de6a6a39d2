"""Print the seconds that ml4gw takes to scan a glitch. It runs in ml4gw's own environment."""

import sys
import time

import numpy as np
import torch
from ml4gw.transforms import QScan
from torch.nn import functional


def main() -> None:
    torch.set_num_threads(1)
    excerpts, clock = torch.from_numpy(np.load(sys.argv[1])), getattr(time, sys.argv[2])
    # One transform, fine enough for the shortest window, is cropped to all four.
    per_second = 448
    scan = QScan(8, excerpts.shape[1] // 8, (224, 8 * per_second), [4, 64], [10, 1291])
    timings = []
    for _ in range(3):
        began = clock()
        for excerpt in excerpts:  # in a batch, QScan would give all glitches the same plane
            image = scan(excerpt).reshape(1, 224, -1)
            for half in (112, 224, 448, 896):
                functional.avg_pool1d(
                    image[..., 4 * per_second - half :][..., : 2 * half], half // 112
                )
        timings.append(clock() - began)
    print(min(timings) / len(excerpts))


if __name__ == "__main__":
    main()
