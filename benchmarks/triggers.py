"""Time and memory of importing a million triggers with the real command, summary included.

python -m benchmarks.triggers [--count N] [--forms hdf5 csv]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import psutil

COMMAND = Path(sys.executable).with_name("glitchscope")
START = 1270281618


def write_triggers(path: Path, count: int) -> None:
    """Write a trigger a second with all of Omicron's columns, in its HDF5 or as CSV."""
    rng = np.random.default_rng(0)
    peak = START + np.arange(count) + rng.uniform(0.2, 0.8, count)
    frequency = 10 ** rng.uniform(1, 3.3, count)
    table = pd.DataFrame({"time": peak, "tstart": peak - 0.1, "tend": peak + 0.1})
    table = table.assign(frequency=frequency, fstart=frequency / 2, fend=frequency * 2)
    table = table.assign(snr=5 + rng.pareto(2, count), q=rng.uniform(4, 100, count))
    table = table.assign(amplitude=rng.random(count) * 1e-21, phase=rng.uniform(-3, 3, count))
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
        return
    with h5py.File(path, "w") as file:
        file["triggers"] = table.to_records(index=False)
        file["segments"] = np.array([(START, START + count)], [("start", "f8"), ("end", "f8")])


def measure(home: Path, *arguments: str | Path) -> tuple[str, str]:
    """Run the command, and return its first line and its cost, with all its processes'."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GLITCHSCOPE_")}
    before, began, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as output:
        command = psutil.Popen(
            [COMMAND, *arguments],
            env=environment | {"GLITCHSCOPE_HOME": str(home)},
            stdout=output,
            stderr=subprocess.PIPE,
        )
        while command.poll() is None:
            with suppress(psutil.Error):  # pages that processes share are counted once
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
            time.sleep(0.1)
        seconds, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        if command.returncode:
            raise SystemExit(command.stderr.read().decode())
        output.seek(0)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return (
            output.readline().strip(),
            f"{seconds:.1f} s, {cpu:.1f} s of CPU, {peak / 1e6:.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--forms", nargs="+", choices=("hdf5", "csv"), default=("hdf5", "csv"))
    options = parser.parse_args()
    for form in options.forms:
        with tempfile.TemporaryDirectory() as name:
            path = Path(name) / f"K1-triggers.{form}"
            write_triggers(path, options.count)
            line, cost = measure(Path(name) / "home", "run", "--triggers", path)
            print(f"{form}, {path.stat().st_size / 1e6:.0f} MB: {cost}\n  {line}")


if __name__ == "__main__":
    main()
