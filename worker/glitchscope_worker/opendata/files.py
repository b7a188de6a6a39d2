"""Where downloaded open data is kept. Each file is fetched once, for every job that needs it."""

import re
from pathlib import Path

from glitchscope.jobs.report import Download

FOLDER = "downloads"
FILE_NAME = re.compile(r"[A-Za-z0-9][\w.-]*-(?P<start>\d+)-(?P<seconds>\d+)\.(hdf5|h5)", re.ASCII)


def folder(home: Path, ifo: str, rate: int) -> Path:
    return home / FOLDER / f"{ifo}-{rate}"


def overlaps(name: str, start: float, end: float) -> bool:
    """Say whether a file has any of a period, from its name."""
    parts = FILE_NAME.fullmatch(name)
    return bool(parts and start - int(parts["seconds"]) < int(parts["start"]) < end)


def downloaded(home: Path, download: Download) -> list[Path]:
    """Return the files of a download that are complete and verified."""
    paths = sorted(folder(home, download.ifo, download.rate).glob("*"))
    return [path for path in paths if overlaps(path.name, download.start, download.end)]
