"""Time every command and every reading route, on a small and on a large made-up catalog.

python -m benchmarks.interfaces 4500 1000000

A route's two figures are its first answer and the median of the next five, in milliseconds.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.synthetic import SECONDS_APART, START, fabricate
from tests.support import Installation

COMMANDS = [
    ["--help"],
    ["runs"],
    ["export", "-o", "all.csv"],
    ["export", "-o", "all.parquet"],
]


def requests(glitches: int) -> list[tuple[str, str, object]]:
    middle = START + glitches * SECONDS_APART // 2
    times = np.random.default_rng(0).uniform(START, 2 * middle - START, 10_000).tolist()
    periods = f"first_start={START}&first_end={middle}&second_start={middle}&second_end=2e9"
    reads = [
        "/health",
        "/runs",
        "/runs/current/segments",
        "/runs/current/clusters",
        *(f"/runs/current/columns/{name}" for name in ("position", "family", "typicality")),
        f"/glitches?gps={middle}",
        f"/glitches?start={middle}&limit=1000",
        "/glitches?snr_min=50&unlabelled=true&limit=1000",
        "/glitches?cluster=2&limit=1000",
        "/glitches/7",
        "/glitches/7/qscan.png",
        "/glitches/7/similar",
        "/glitches/7/history",
        "/families",
        "/label-events",
        "/runs/current/suggestions",
        "/runs/current/news",
        f"/runs/current/rate-changes?{periods}",
        "/runs/current/comparison?earlier=1",
        "/runs/current/diagnostics",
        "/jobs",
    ]
    return [
        ("PATCH", "/clusters/2", {"name": "Named"}),
        ("POST", "/labels", {"ids": list(range(1, 1000)), "family": "Picked"}),
        *(("GET", path, None) for path in reads),
        ("POST", "/glitches/lookup", {"times": times}),
        ("POST", "/runs/current/estimate", {}),
        ("PUT", "/runs/current/cut", {"clusters": 12}),
        ("PUT", "/runs/current", {"id": 1}),
    ]


def milliseconds(action, *arguments, **options) -> int:
    began = time.perf_counter()
    action(*arguments, **options)
    return round(1000 * (time.perf_counter() - began))


def measure(home: Path, glitches: int) -> dict[str, str]:
    installation, found = Installation(home), {}
    began = time.perf_counter()
    with installation.serving() as api:
        found["serve, until ready"] = f"{1000 * (time.perf_counter() - began):.0f}"

        def ask(method, path, body):
            api.request(method, path, json=body).raise_for_status()

        for request in requests(glitches):
            first, *rest = (milliseconds(ask, *request) for _ in range(6))
            name = " ".join(request[:2]).split("&")[0].split("=")[0]
            found[name] = f"{first} / {statistics.median(rest)}"
    for command in COMMANDS:
        found[" ".join(command)] = str(milliseconds(installation.call, *command))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sizes", type=int, nargs="*", default=[4500, 1_000_000])
    columns = {}
    for glitches in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as scratch:
            fabricate(Path(scratch, "home"), glitches)
            columns[f"{glitches:,}"] = measure(Path(scratch, "home"), glitches)
    print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main()
