"""The stages that run on a GPU. It needs only torch, NumPy and SciPy, and no installation:

PYTHONPATH=backend:worker python -m benchmarks.speed.gpu
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from benchmarks.speed.timing import PAPER_GLITCHES, Bench, duration
from benchmarks.speed.training import BATCH, our_steps, plain_steps
from glitchscope_worker.science.neighbours import nearest_neighbours
from glitchscope_worker.science.strain.scans import Layout, draw_scans
from glitchscope_worker.science.strain.search import Search, find_triggers
from glitchscope_worker.science.strain.series import Series

RATE, BAND, SPACING = 4096, (10, 1291), 14


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    args = parser.parse_args()
    device, bench = args.device, Bench(Path(), args.scale)
    if device.type == "cuda" and not torch.cuda.is_available():
        parser.error("torch sees no GPU. Try --device cpu --scale 0.02 to check the benchmark.")
    print(torch.cuda.get_device_name(device) if device.type == "cuda" else device)
    torch.backends.cudnn.deterministic = True  # as in a run

    def seconds(work: Callable[[], object]) -> float:
        return bench.best(work, 2)  # each piece of work ends by bringing its result to the host

    rng = np.random.default_rng(0)
    count = bench.size(1000, least=10)
    series = Series(0, RATE, rng.standard_normal((count + 1) * SPACING * RATE))
    times = SPACING * np.arange(1, count + 1) + rng.random(count)
    series.samples[(times * RATE).astype(int)] += 20
    layout, search = Layout((4, 64), 0.2, BAND, BAND), Search((4, 128), (10, 2048), 0.2, 7.5, 0.1)
    taken = seconds(lambda: [scans.q for scans in draw_scans(series, times, layout, device)])
    print(f"Scans: {count / taken:.0f} glitches a second (target on an H100: 2,000)")
    taken = seconds(lambda: find_triggers(series, 2, series.end - 2, 0, search, device))
    print(f"Search: {series.duration / taken:.0f} s of strain a second")

    batch, steps = bench.size(BATCH, least=2), bench.size(50)
    ours = seconds(our_steps(device, batch, steps)) / steps
    theirs = seconds(plain_steps(device, batch, steps)) / steps
    print(f"`paper` VAE, batch {batch}: {theirs / ours:.1f} times plain PyTorch (target: 3)")
    print(f"10,000 steps at that rate: {duration(10_000 * ours)} (target: 2 min)")

    latents = torch.randn(bench.size(PAPER_GLITCHES), 512, device=device)
    taken = seconds(lambda: nearest_neighbours(latents, 15)[1].cpu())
    print(f"Neighbours of {len(latents):,} x 512 latents: {duration(taken)}")


if __name__ == "__main__":
    main()
