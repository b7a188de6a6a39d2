"""Time each stage beside its peer, and write the table in docs/performance.md.

python -m benchmarks.speed --ml4gw ../ml4gw/bin/python    # everything
python -m benchmarks.speed search scans                     # updates just those rows
python -m benchmarks.speed map --scale 0.1                  # a trial, which only prints
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from benchmarks.speed import maps, run, strain, training
from benchmarks.speed.table import line, update
from benchmarks.speed.timing import Bench
from glitchscope.tuning import TUNING

DOCUMENT = Path(__file__).parents[2] / "docs" / "performance.md"
ONE_THREAD = {
    "search": strain.search,
    "scans": strain.scans,
    "whitened": strain.whitened,
    "rates": strain.rates,
}
PARTS = ONE_THREAD | {
    "training": training.step,
    "map": maps.cold_map,
    "spectral": maps.spectral,
    "sweep": maps.sweep,
    "growth": maps.growth,
    "run": run.whole_run,
    "start": run.start,
}


def main() -> None:
    if TUNING.keys() - os.environ.keys():  # both sides of a row run as a worker's task does
        os.execve(sys.executable, sys.orig_argv, TUNING | os.environ)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--ml4gw", type=Path, help="the Python of an environment with ml4gw")
    parser.add_argument("--scratch", type=Path, help="a folder with 35 GB free, for `run`")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    parser.add_argument("--cpu-time", action="store_true", help="for a trial on a busy machine")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"No part is called {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    if args.ml4gw and not args.ml4gw.is_file():
        parser.error(f"--ml4gw is {args.ml4gw}, which is not a file. Give a Python interpreter.")

    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):  # for the processes that are timed
        os.environ[f"{library}_NUM_THREADS"] = str(args.threads)
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        bench = Bench(Path(scratch), args.scale, args.cpu_time, args.ml4gw)
        for part in args.parts or PARTS:
            threads = 1 if part in ONE_THREAD else args.threads
            torch.set_num_threads(threads)
            with threadpool_limits(threads):
                lines = [line(part, row) for row in PARTS[part](bench)]
            print(*lines, sep="\n", flush=True)
            if args.scale == 1 and not args.cpu_time:
                text = update(DOCUMENT.read_text(), part, lines, list(PARTS), args.threads)
                DOCUMENT.write_text(text)


if __name__ == "__main__":
    main()
