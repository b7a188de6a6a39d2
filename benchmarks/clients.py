"""Signed-in clients browse and label while a training job runs, on both databases.

python -m benchmarks.clients [--clients 50] [--glitches 45000] [--seconds 60]

Each client polls as the page does, and fetches the clusters, families and labels again whenever
anyone has changed them. Every 3 s or so it looks up a time, opens a glitch with its scans and
similar glitches or, one time in five, labels 20 glitches. The catalog is synthetic.
"""

import argparse
import http.client
import json
import random
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil

from benchmarks import synthetic
from benchmarks.deployment import installation_on
from glitchscope import scanformat
from glitchscope.catalog import accounts
from tests.support import wait_for

POLL_SECONDS, THINK_SECONDS = 1.5, 3


class Client:
    def __init__(self, port: int, token: str, glitches: int, seed: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.glitches, self.random, self.revision = glitches, random.Random(seed), None
        self.timings: list[tuple[str, float, int]] = []

    def ask(self, route: str, body: dict | None = None, **values) -> bytes:
        method, path = "POST" if body else "GET", f"/api/v1{route.format(**values)}"
        began = time.perf_counter()
        try:
            self.connection.request(method, path, body and json.dumps(body), self.headers)
            answer = self.connection.getresponse()
            content, status = answer.read(), answer.status
        except (OSError, http.client.HTTPException):
            self.connection.close()
            content, status = b"{}", 0
        self.timings.append((f"{method} {route}", time.perf_counter() - began, status))
        return content

    def work(self, seconds: float) -> None:
        now = time.monotonic()
        end, poll = now + seconds, now + self.random.uniform(0, POLL_SECONDS)
        act = now + self.random.expovariate(1 / THINK_SECONDS)
        while (due := min(poll, act)) < end and time.monotonic() < end:
            time.sleep(max(due - time.monotonic(), 0))
            if due == poll:
                self.poll()
                poll = time.monotonic() + POLL_SECONDS
            else:
                self.act()
                act = time.monotonic() + self.random.expovariate(1 / THINK_SECONDS)
        self.connection.close()

    def poll(self) -> None:
        revision = json.loads(self.ask("/health")).get("revision")
        self.ask("/jobs")
        if revision != self.revision:
            self.revision = revision
            for route in ("/runs/current/clusters", "/families", "/runs/current/columns/family"):
                self.ask(route)

    def act(self) -> None:
        choice, glitch = self.random.random(), self.random.randint(1, self.glitches)
        if choice < 0.2:
            ids = self.random.sample(range(1, self.glitches + 1), 20)
            self.ask("/labels", {"ids": ids, "family": f"Family {glitch % 8}"})
        elif choice < 0.4:
            gps = synthetic.START + glitch * synthetic.SECONDS_APART
            self.ask("/glitches?gps={gps}&window=60", gps=gps)
        else:
            self.ask("/glitches/{id}", id=glitch)
            self.ask("/glitches/{id}/similar", id=glitch)
            for duration in scanformat.DURATIONS:
                self.ask("/glitches/{id}/qscan.png?duration={d}", id=glitch, d=duration)


def prepare(installation, glitches: int, clients: int) -> list[str]:
    """Make a catalog that can be trained on, and return a token for each client."""
    synthetic.fabricate(installation.home, glitches, installation.settings.database_url)
    size = scanformat.VIEW_SIZE
    for file in installation.home.glob(f"scans/*/{scanformat.IMAGES_FILE}"):
        views = np.load(file)[:, None, :, ::3, ::3][..., :size, :size].repeat(2, 1)
        np.save(file.with_name(scanformat.VIEWS_FILE), views)
    with installation.catalog() as catalog, catalog.session.begin() as session:
        people = [accounts.add(session, f"client {n}", "analyst") for n in range(clients)]
        return [accounts.issue(session, person, "benchmark", None)[1] for person in people]


def measure(database: str, count: int, glitches: int, seconds: float) -> None:
    with installation_on(database, sign_in=True) as installation, ExitStack() as stack:
        tokens = prepare(installation, glitches, count)
        api = stack.enter_context(installation.serving(stderr=subprocess.DEVNULL))
        if database == "postgresql":
            stack.enter_context(installation.running("worker", stderr=subprocess.DEVNULL))
        api.headers["Authorization"] = f"Bearer {tokens[0]}"
        retrain = {"kind": "retrain", "epochs": 9999}
        job = f"/jobs/{api.post('/jobs', json=retrain).raise_for_status().json()['id']}"
        wait_for(lambda: (now := api.get(job).json())["losses"] or now["error"], 600)
        clients = [Client(api.base_url.port, token, glitches, n) for n, token in enumerate(tokens)]
        server = psutil.Process(api.process.pid)
        before, epochs = sum(server.cpu_times()[:2]), len(api.get(job).json()["losses"])
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(lambda client: client.work(seconds), clients))
        cpu, after = sum(server.cpu_times()[:2]) - before, api.get(job).json()
    print(f"\n{database}: {count} clients, {glitches:,} glitches, {seconds:g} s")
    print(f"Training is {after['state']}, {len(after['losses']) - epochs} epochs further on.")
    print(f"The API used {cpu / seconds:.0%} of a core.")
    report([timing for client in clients for timing in client.timings])


def report(timings: list[tuple[str, float, int]]) -> None:
    groups = defaultdict(list)
    for route, seconds, status in sorted(timings):
        for group in (route, "~All reads") if route.startswith("GET") else (route,):
            groups[group].append((1000 * seconds, status != 200))
    print(f"{'':<46}{'requests':>9}{'errors':>8}{'median ms':>11}{'95% ms':>8}")
    for name, rows in sorted(groups.items()):
        times, errors = np.transpose(rows)
        median, high = np.percentile(times, [50, 95])
        print(
            f"{name.lstrip('~'):<46}{len(rows):>9}{errors.sum():>8.0f}{median:>11.0f}{high:>8.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--glitches", type=int, default=45_000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], action="append")
    args = parser.parse_args()
    for database in args.database or ["sqlite", "postgresql"]:
        measure(database, args.clients, args.glitches, args.seconds)


if __name__ == "__main__":
    main()
