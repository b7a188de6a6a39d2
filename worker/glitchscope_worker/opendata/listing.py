"""Ask GWOSC which files there are, and how large. `GWOSC_SERVER_URL` names another server."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
from gwosc.api import DEFAULT_URL, v2
from gwosc.locate import get_run_urls

from glitchscope.errors import UnavailableError, UserError
from glitchscope.files.intervals import Intervals, intersection, union
from glitchscope.jobs.report import Download
from glitchscope.parameters.data import InputParameters
from glitchscope_worker.opendata import files
from glitchscope_worker.readers.restriction import Restriction

FILE_SECONDS = 4096
MOST_SIZED = 200  # files whose size is asked for; the others are taken to be like them
SPARE_BYTES = 2**30
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Remote:
    url: str
    path: Path  # where it will be
    start: int
    seconds: int

    @property
    def part(self) -> Path:
        return self.path.with_name(f"{self.path.name}.part")

    def bytes_here(self) -> int:
        return next((path.stat().st_size for path in (self.path, self.part) if path.exists()), 0)


def server() -> str:
    return os.environ.get("GWOSC_SERVER_URL", DEFAULT_URL).rstrip("/")


@contextmanager
def asking() -> Iterator[None]:
    """Turn whatever the client raises about the network or an answer into one sentence."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause = type(error).__name__
        if isinstance(error, requests.HTTPError) and error.response is not None:
            cause = f"status {error.response.status_code}"
        raise UnavailableError(
            f"GWOSC at {server()} gave no usable answer ({cause}). Try again later: "
            "what has been downloaded is kept."
        ) from error


def list_open_data(
    home: Path, wanted: InputParameters, restriction: Restriction, rates: list[int]
) -> tuple[Download, list[Remote]]:
    """Return the files at the first of `rates` that has any. Refuse more than the disk holds."""
    ifo = wanted.gwosc
    assert ifo is not None
    with asking():
        periods = _periods(ifo, wanted)
        for rate in rates:
            found = _files(files.folder(home, ifo, rate), ifo, periods, rate)
            allowed = restriction.allowed(ifo)
            found = [f for f in found if len(intersection(_span(f), allowed))]
            if found:
                break
        else:
            start, end = wanted.start, wanted.end
            when = (
                f"in {wanted.observing_run}"
                if None in (start, end)
                else f"from GPS {start:.15g} to {end:.15g}"
            )
            among = " within the segments" * bool(restriction.flags)
            raise UserError(f"GWOSC has no {ifo} strain {when}{among}.")
        size, estimated = _size(found, rate)
    download = Download(
        ifo=ifo,
        rate=rate,
        start=max(found[0].start, wanted.start or 0),
        end=min(max(file.start + file.seconds for file in found), wanted.end or float("inf")),
        files=len(found),
        bytes=size,
        bytes_left=max(0, size - sum(file.bytes_here() for file in found)),
        estimated=estimated,
    )
    free = shutil.disk_usage(next(path for path in (home, *home.parents) if path.exists())).free
    if download.bytes_left > max(0, free - SPARE_BYTES):
        raise UserError(
            f"The download needs {download.bytes_left / 1e9:,.1f} GB, and {home} has "
            f"{free / 1e9:,.1f} GB free. Ask for less time, or a sample rate of 4096."
        )
    return download, found


def _span(file: Remote) -> Intervals:
    return union([(file.start, file.start + file.seconds)])


def _periods(ifo: str, wanted: InputParameters) -> dict[str, tuple[float, float]]:
    """Return the part of each observing run that was asked for."""
    runs = [run for run in v2.fetch_runs(host=server()) if ifo in run["detectors"]]
    if name := wanted.observing_run:
        names = ", ".join(run["name"] for run in runs) or "none"
        runs = [run for run in runs if run["name"].upper() == name.upper()]
        if not runs:
            raise UserError(f"GWOSC has no run {name} of {ifo}; its runs of {ifo} are: {names}.")
    periods = {
        run["name"]: (
            max(run["gps_start"], wanted.start or 0),
            min(run["gps_end"], wanted.end or run["gps_end"]),
        )
        for run in runs
    }
    return {name: (start, end) for name, (start, end) in periods.items() if start < end}


def _files(
    folder: Path, ifo: str, periods: dict[str, tuple[float, float]], rate: int
) -> list[Remote]:
    found = {}
    for run, (start, end) in periods.items():
        # From a file's length earlier, so as to get the one that the period begins in.
        first, last = max(0, int(start) - FILE_SECONDS), int(end) + 1
        for url in get_run_urls(run, ifo, first, last, sample_rate=rate, host=server()):
            name = PurePosixPath(urlsplit(url).path).name
            if (parts := files.FILE_NAME.fullmatch(name)) is None:
                raise UserError(f"GWOSC offers {name!r}, which is not named like a strain file.")
            if files.overlaps(name, start, end):
                file = Remote(url, folder / name, int(parts["start"]), int(parts["seconds"]))
                found[file.start, file.seconds] = file
    return [found[key] for key in sorted(found)]


def _size(found: list[Remote], rate: int) -> tuple[int, bool]:
    """Return the bytes of all the files, and whether that is an estimate."""
    sizes = {file: file.path.stat().st_size for file in found if file.path.exists()}
    absent = [file for file in found if file not in sizes]
    sample = absent[:: len(absent) // MOST_SIZED + 1]
    with ThreadPoolExecutor(4) as pool:
        answers = zip(sample, pool.map(_length, sample), strict=True)
        sizes |= {file: size for file, size in answers if size}
    seconds = sum(file.seconds for file in sizes)
    per_second = sum(sizes.values()) / seconds if seconds else rate * 8
    total = sum(sizes.get(file, round(file.seconds * per_second)) for file in found)
    return total, len(sizes) < len(found)


def _length(file: Remote) -> int:
    answer = requests.head(file.url, timeout=TIMEOUT_SECONDS, allow_redirects=True)
    return int(answer.headers.get("Content-Length", 0)) if answer.ok else 0
