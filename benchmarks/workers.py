"""How much faster two single-threaded workers build a dataset than one, on PostgreSQL and Redis.

python -m benchmarks.workers [GLITCHES]

The time runs from a worker's taking the job to the last glitch's being catalogued. The workers
are already up, as they are in a deployment.
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import text

from benchmarks.deployment import installation_on
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import simulate
from tests.support import wait_for

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SPACING = 20  # seconds between glitches


def cpu_seconds(installation) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in installation.processes())


def wait_until_idle(installation) -> None:
    """Let the workers finish loading their libraries."""
    while True:
        before = cpu_seconds(installation)
        time.sleep(1)
        if cpu_seconds(installation) - before < 0.1:
            return


def build(strain: Path, workers: int) -> tuple[float, list]:
    """Return the seconds that it took, and the triggers."""
    with (
        installation_on("postgresql", threads=1, device="cpu", preload=True) as installation,
        installation.catalog() as catalog,
        ExitStack() as stack,
    ):

        def rows(sql):
            with catalog.session() as session:
                return session.execute(text(sql)).all()

        for _ in range(workers):
            stack.enter_context(installation.running("worker", **QUIET))
        wait_for(lambda: len(rows("SELECT name FROM worker")) == workers)
        wait_until_idle(installation)
        templates = {
            process: sum(process.cpu_times()[2:4])  # of its children, which are the tasks
            for process in installation.processes()
            if "glitchscope_worker.runtime.template" in process.cmdline()
        }
        stack.enter_context(installation.running("run", strain, **QUIET))
        wait_for(lambda: rows("SELECT id FROM job"))
        began = time.perf_counter()
        wait_for(lambda: rows("SELECT id FROM dataset WHERE size IS NOT NULL"), 3600)
        seconds = time.perf_counter() - began
        time.sleep(0.2)  # the last task's time is counted once it has been reaped
        spent = [sum(process.cpu_times()[2:4]) - before for process, before in templates.items()]
        print(f"{seconds:.1f} s, with CPU seconds by worker:", *(f"{cpu:.1f}" for cpu in spent))
        return seconds, rows("SELECT time, frequency, snr FROM trigger ORDER BY time")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("glitches", type=int, nargs="?", default=2400)
    glitches = parser.parse_args().glitches
    with tempfile.TemporaryDirectory() as folder:
        counts = [glitches // len(PAPER_FAMILIES)] * len(PAPER_FAMILIES)
        simulate(Path(folder), PAPER_FAMILIES, counts, seed=0, spacing=SPACING)
        (one, triggers), (two, again) = (build(Path(folder), workers) for workers in (1, 2))
    print(f"{sum(counts) * SPACING / 3600:.1f} h of strain, {len(triggers):,} triggers")
    print(f"One worker: {one:.1f} s. Two: {two:.1f} s, which is {one / two:.2f} times as fast.")
    print(f"The triggers are {'the same' if triggers == again else 'NOT the same'}.")


if __name__ == "__main__":
    main()
