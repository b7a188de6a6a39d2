"""Download one file: resume it where it stopped, and keep it only once it has been read through."""

import os
import time
from collections.abc import Callable

import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter, Retry

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError
from glitchscope_worker.opendata.listing import TIMEOUT_SECONDS, Remote, asking
from glitchscope_worker.readers.strain import inspect_strain

TRIES = 4  # in a row that bring no byte, or that bring a damaged file
_BUSY = Retry(8, connect=2, backoff_factor=0.5, status_forcelist=(408, 429, 500, 502, 503, 504))
_BLOCK_SECONDS = 256


def fetch(file: Remote, ifo: str, progress: Callable[[], None]) -> None:
    """Raise an `UnreadableError` if the server has no sound copy of the file."""
    file.path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.path.with_name(f".{file.path.name}.lock")), requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_BUSY))
        for tries_left in reversed(range(TRIES)):
            if file.path.exists():
                return
            _complete(session, file, progress)
            try:
                _verify(file, ifo)
                file.part.rename(file.path)
            except UnreadableError as error:
                file.part.unlink()
                if not tries_left:
                    raise UnreadableError(file.url, error.reason) from error


def _complete(session: requests.Session, file: Remote, progress: Callable[[], None]) -> None:
    idle = 0
    with asking():
        while True:
            before = file.bytes_here()
            try:
                return _append(session, file, progress)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                idle = 0 if file.bytes_here() > before else idle + 1
                if idle == TRIES:
                    raise
                time.sleep(idle)


def _append(session: requests.Session, file: Remote, progress: Callable[[], None]) -> None:
    have = file.bytes_here()
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with session.get(file.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as answer:
        if answer.status_code == 416:  # there is no more of it
            return
        if answer.status_code in (404, 410):
            raise UnreadableError(file.url, "is listed, but is not on the server")
        answer.raise_for_status()
        try:
            with file.part.open("ab" if answer.status_code == 206 else "wb") as part:
                for chunk in answer.iter_content(2**16):
                    part.write(chunk)
                    progress()
                part.flush()
                os.fsync(part)
        except requests.RequestException:
            raise
        except OSError as error:
            raise UserError(f"Cannot write {file.part}: {error.strerror}.") from error


def _verify(file: Remote, ifo: str) -> None:
    """GWOSC's API gives no checksum, but each compressed block of a file has its own."""
    for strain in inspect_strain(file.part, []):
        expected = (ifo, file.start, file.start + file.seconds)
        if (strain.ifo, strain.start, strain.end) != expected:
            found = f"{strain.ifo} from GPS {strain.start:.15g} to {strain.end:.15g}"
            raise UnreadableError(file.part, f"holds {found}, not what its name says")
        count, step = file.seconds * strain.rate, _BLOCK_SECONDS * strain.rate
        for first in range(0, count, step):
            strain.read(first, min(first + step, count))
