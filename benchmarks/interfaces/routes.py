"""Each route of the API, through a real server and a signed-in client."""

import statistics
import time
from subprocess import DEVNULL

import numpy as np

from glitchscope.api.app import describe_api
from tests.support import Installation, finished

PASSWORD = "only for this benchmark"


class Tour:
    """Call it with a route as OpenAPI names it, and the values of its path's fields."""

    def __init__(self, api) -> None:
        self.api, self.found = api, {}

    def __call__(self, route: str, *fields, case: str = "", repeats: int = 0, **options):
        method, path = route.split()
        parts, values = path.split("{"), iter(fields)
        url = parts[0] + "".join(
            f"{'current' if name == 'run' and not fields else next(values)}{rest}"
            for name, rest in (part.split("}") for part in parts[1:])
        )
        times, answers = [], []
        for _ in range(1 + (repeats or 3 * (method == "GET"))):
            began = time.perf_counter()
            answers.append(self.api.request(method, url, timeout=600, **options))
            times.append(1000 * (time.perf_counter() - began))
            assert answers[-1].is_success, f"{route}: {answers[-1].text}"
        again = f" / {statistics.median(times[1:]):.0f}" if times[1:] else ""
        self.found[f"{route} {case}".strip()] = f"{times[0]:.0f}{again}"
        is_json = answers[0].headers.get("content-type") == "application/json"
        return answers[0].json() if is_json and answers[0].content else None

    def check_complete(self) -> None:
        timed = {tuple(name.split()[:2]) for name in self.found}
        for path, methods in describe_api().openapi()["paths"].items():
            for method in methods:
                assert (method.upper(), path.removeprefix("/api/v1")) in timed, (method, path)


def measure(installation: Installation, simulated: bool) -> dict[str, str]:
    folder = installation.home.parent
    settings = {"sign_in": True, "admin_password": PASSWORD, "data_folders": folder}
    with Installation(installation.home, preload=True, **settings).serving(stderr=DEVNULL) as api:
        tour = Tour(api)
        time.sleep(10)  # while the worker loads its libraries
        tour("POST /session", json={"name": "admin", "password": PASSWORD})
        for part in (_curating, _reading, _exchanging, *([_jobs] if simulated else []), _access):
            part(tour, folder)
        if simulated:
            tour.check_complete()
    return tour.found


def _curating(tour: Tour, folder) -> None:
    largest, second, third, *_ = (c["id"] for c in tour("GET /runs/{run}/clusters")["items"])
    named = tour("PATCH /clusters/{cluster_id}", largest, case="(largest)", json={"name": "All"})
    tour("POST /label-events/{event_id}/undo", named["event"]["id"], case="(that)")
    tour.api.patch(f"/clusters/{second}", json={"name": "Named"})
    tour("POST /labels", case="(500)", json={"ids": list(range(1, 501)), "family": "Picked"})
    tour.api.post("/labels", json={"ids": [501], "family": "Spare"})
    family = {each["name"]: each["id"] for each in tour("GET /families")["items"]}
    tour("PATCH /families/{family_id}", family["Picked"], json={"notes": "By id"})
    tour("POST /families/{family_id}/merge", family["Spare"], json={"into": family["Picked"]})
    tour("POST /rejections", json={"ids": [502], "family": family["Named"]})
    tour("POST /clusters/merge", json={"ids": [second, third]})
    tour("POST /clusters/{cluster_id}/split", largest)
    tour("POST /runs/{run}/recluster", case="(900)", json={"ids": list(range(1, 901))})
    tour("PUT /runs/{run}/cut", json={"clusters": None})
    tour("PUT /runs/current", json={"id": 1})


def _reading(tour: Tour, folder) -> None:
    spans = tour("GET /runs/{run}/segments")["items"]
    start, end = min(span["start"] for span in spans), max(span["end"] for span in spans)
    middle = (start + end) / 2
    for route in ("/health", "/runs", "/runs/{run}", "/recipes", "/jobs", "/workers"):
        tour(f"GET {route}")
    tour("GET /label-events")
    for name in ("suggestions", "news", "diagnostics"):
        tour(f"GET /runs/{{run}}/{name}")
    for column in ("position", "family", "typicality"):
        tour("GET /runs/{run}/columns/{column}", "current", column, case=f"({column})")
    periods = {"first_start": start, "first_end": middle, "second_start": middle, "second_end": end}
    tour("GET /runs/{run}/rate-changes", params=periods)
    tour("GET /runs/{run}/comparison", params={"earlier": 1})
    tour("POST /runs/current/estimate", json={}, repeats=3)
    for ending in ("", "/qscan.png", "/similar", "/history"):
        tour(f"GET /glitches/{{glitch_id}}{ending}", 7)
    largest = tour.api.get("/runs/current/clusters").json()["items"][0]["id"]
    for case, query in {
        "a time": {"gps": middle},
        "half the time": {"start": middle},
        "loud, unlabelled": {"snr_min": 50, "unlabelled": True},
        "largest cluster": {"cluster": largest},
    }.items():
        tour("GET /glitches", case=f"({case})", params={**query, "limit": 1000})
    times = np.random.default_rng(0).uniform(start, end, 10_000).tolist()
    tour("POST /glitches/lookup", case="(10,000)", json={"times": times}, repeats=3)


def _exchanging(tour: Tour, folder) -> None:
    labels, results = ((folder / name).read_bytes() for name in ("labels.csv", "hveto.zip"))
    event = tour("POST /imports/labels", files={"file": ("labels.csv", labels)})["event"]
    tour.api.post(f"/label-events/{event}/undo").raise_for_status()
    tour("POST /imports/hveto", files={"files": ("hveto.zip", results)})
    tour("GET /runs/{run}/witnesses")
    tour("GET /runs/{run}/witnesses/column")
    tour("DELETE /witnesses")
    tour("GET /exports/table", case="(a family)", params={"family": "Named"})
    for name in ("table", "hveto", "segments/preview", "segments"):
        tour(f"POST /exports/{name}", case="(a family)", json={"family": ["Named"]})
    tour("POST /exports/report", json={})
    tour("GET /data/files", params={"path": str(folder)})
    tour("POST /data/uploads", params={"name": "labels.csv"}, content=labels)


def _jobs(tour: Tour, folder) -> None:
    """The routes that need strain or a model."""
    gps = tour.api.get("/glitches/7").json()["glitch"]["time"]
    tour("GET /scans", params={"gps": gps + 1})
    tour("GET /scans/qscan.png", params={"gps": gps + 2})
    example = tour.api.get("/runs/current/diagnostics").json()["examples"][0]
    tour("GET /runs/{run}/diagnostics/examples/{glitch_id}/{side}.png", 1, example, "input")
    tour("GET /runs/{run}/diagnostics/sweep/{method}/{k}", 1, "spectral", 8)
    update = {"kind": "update", "paths": [str(folder / "night-2")]}
    tour("POST /data/preview", json=update)
    job = tour("POST /jobs", json={"kind": "retrain"})["id"]
    tour("POST /jobs/{job_id}/cancel", job)
    tour("POST /jobs/{job_id}/resume", job)
    tour("GET /jobs/{job_id}", job)
    made = finished(tour.api, job)["run"]
    tour.api.put("/runs/current", json={"id": 1})
    tour("DELETE /runs/{run}", made)
    finished(tour.api, tour.api.post("/jobs", json=update).json()["id"])


def _access(tour: Tour, folder) -> None:
    account = tour("POST /accounts", json={"name": "new", "role": "viewer", "password": PASSWORD})
    tour("PATCH /accounts/{account_id}", account["id"], json={"role": "analyst"})
    token = tour("POST /tokens", json={"name": "timed"})
    for route in ("/me", "/accounts", "/tokens"):
        tour(f"GET {route}")
    tour("DELETE /tokens/{token_id}", token["id"])
    tour("PUT /me/password", json={"current": PASSWORD, "new": PASSWORD.upper()})
    tour("DELETE /session")
