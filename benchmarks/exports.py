"""Time and memory of exporting a catalog: `python -m benchmarks.exports HOME`."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

NAMES = ("all.csv", "all.parquet", "all.h5", "all.txt", "report.html")


def main(home: str) -> None:
    command = Path(sys.executable).with_name("glitchscope")
    with TemporaryDirectory() as folder:
        for name in NAMES:
            path, began = Path(folder) / name, time.perf_counter()
            process = subprocess.Popen(
                [command, "export", "-o", path], env=os.environ | {"GLITCHSCOPE_HOME": home}
            )
            _, status, usage = os.wait4(process.pid, 0)
            size = "failed" if status else f"{path.stat().st_size / 1e6:.1f} MB written"
            seconds = time.perf_counter() - began
            print(f"{name}: {seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB of memory, {size}")


if __name__ == "__main__":
    main(sys.argv[1])
