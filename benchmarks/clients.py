"""Signed-in clients browse and label while a training job runs, on both databases.

python -m benchmarks.clients [--clients 50] [--glitches 45000] [--seconds 60]

Each client asks for what an open Explore page does: it polls health and the jobs, and whenever
anyone has changed something it fetches the runs, clusters, labels and its open glitch again. Every
3 s or so it looks up a time, opens a glitch with its scans and similar glitches or, one time in
five, labels 20 glitches. The catalog is synthetic.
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

THINK_SECONDS = 3
# As in frontend/src/api: the pauses between polls, and what a change makes the page fetch.
QUIET_SECONDS, CHANGING_SECONDS, JOBS_SECONDS = 0.6, 2, 3
JOBS = ("/jobs?kind=update", "/jobs?kind=run&kind=retrain&kind=demo")
LIVE = (
    "/runs",
    "/runs/current/segments",
    "/runs/current/clusters",
    "/runs/current/columns/cluster",
    "/runs/current/columns/family",
    "/families",
)


class Client:
    def __init__(self, port: int, token: str, glitches: int, seed: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.glitches, self.random, self.revision = glitches, random.Random(seed), None
        self.opened = self.random.randint(1, glitches)
        self.tags: dict[str, str] = {}
        self.timings: list[tuple[str, float, int]] = []

    def ask(self, route: str, body: dict | None = None, **values) -> bytes:
        method, path = "POST" if body else "GET", f"/api/v1{route.format(**values)}"
        headers = self.headers | ({"If-None-Match": self.tags[path]} if path in self.tags else {})
        began = time.perf_counter()
        try:
            self.connection.request(method, path, body and json.dumps(body), headers)
            answer = self.connection.getresponse()
            content, status = answer.read(), answer.status
            if tag := answer.getheader("ETag"):
                self.tags[path] = tag
        except (OSError, http.client.HTTPException):
            self.connection.close()
            content, status = b"{}", 0
        self.timings.append((f"{method} {route}", time.perf_counter() - began, status))
        return content

    def work(self, seconds: float) -> None:
        """Take up each habit when it is due. Each returns the pause until its next turn."""
        now = time.monotonic()
        habits = (self.poll, self.list_jobs, self.act)
        due = {habit: now + self.random.uniform(0, THINK_SECONDS) for habit in habits}
        while max(due[habit := min(due, key=due.get)], time.monotonic()) < now + seconds:
            time.sleep(max(due[habit] - time.monotonic(), 0))
            due[habit] = habit() + time.monotonic()
        self.connection.close()

    def poll(self) -> float:
        revision = json.loads(self.ask("/health")).get("revision")
        if revision == self.revision:
            return QUIET_SECONDS
        self.revision = revision
        for route in LIVE:
            self.ask(route)
        self.inspect()
        return CHANGING_SECONDS

    def list_jobs(self) -> float:
        for route in JOBS:
            self.ask(route)
        return JOBS_SECONDS

    def inspect(self) -> None:
        self.ask("/glitches/{id}", id=self.opened)
        self.ask("/glitches/{id}/similar", id=self.opened)

    def act(self) -> float:
        choice, glitch = self.random.random(), self.random.randint(1, self.glitches)
        if choice < 0.2:
            ids = self.random.sample(range(1, self.glitches + 1), 20)
            self.ask("/labels", {"ids": ids, "family": f"Family {glitch % 8}"})
        elif choice < 0.4:
            gps = synthetic.START + glitch * synthetic.SECONDS_APART
            self.ask("/glitches?gps={gps}&window=60", gps=gps)
        else:
            self.opened = glitch
            self.inspect()
            for duration in scanformat.DURATIONS:
                self.ask("/glitches/{id}/qscan.png?duration={d}", id=glitch, d=duration)
        return self.random.expovariate(1 / THINK_SECONDS)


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
            groups[group].append((1000 * seconds, status not in (200, 304)))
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
