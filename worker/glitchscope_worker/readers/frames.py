"""Read GWF frames with gwpy, in a process of their own.

On a damaged file the frame library can crash, and take its process with it. It also writes its
own account of each error to standard error, and is not safe to call from two threads.
"""

import faulthandler
import gc
import math
import os
from collections.abc import Callable
from functools import cache, wraps
from multiprocessing.connection import Connection, Pipe
from multiprocessing.context import ForkProcess, SpawnProcess
from pathlib import Path
from threading import Lock, current_thread, main_thread
from typing import ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

P = ParamSpec("P")
T = TypeVar("T")

PROCESS_NAME = "frames"

_turn = Lock()


def _isolated(function: Callable[P, T]) -> Callable[P, T]:
    """Run a function in the frame process. Any failure there is an `OSError` here."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with _turn:
            try:
                _connection().send((call, args, kwargs))
                answer: tuple[T, str | None] = _connection().recv()
            except (EOFError, ConnectionError):
                _connection.cache_clear()
                raise OSError("it is cut short or damaged") from None
        if answer[1] is not None:
            raise OSError(answer[1])
        return answer[0]

    return call


@_isolated
def channel_names(path: Path) -> list[str]:
    from gwpy.io import gwf

    return list(gwf.get_channel_names(path))


@_isolated
def spans(path: Path, channel: str) -> list[tuple[float, float, float]]:
    """Return the GPS start, the duration and the sample spacing of each gap-free part."""
    from gwpy.io import gwf
    from gwpy.timeseries import TimeSeries

    found = []
    for start, end in gwf.data_segments([str(path)], channel, warn=False):
        second = TimeSeries.read(path, channel, start=start, end=min(start + 1, end), format="gwf")
        found.append((float(start), float(end - start), float(second.dt.value)))
    return found


@_isolated
def samples(path: Path, channel: str, start: float, end: float) -> NDArray[np.floating]:
    from gwpy.timeseries import TimeSeries

    # A GPS time in float64 is good to 0.2 microseconds, which can cost a sample at either end.
    whole = {"start": math.floor(start), "end": math.ceil(end)}
    series = TimeSeries.read(path, channel, format="gwf", pad=np.nan, **whole)
    first, last = (round((time - series.t0.value) / series.dt.value) for time in (start, end))
    return np.asarray(series.value[first:last])


def start() -> None:
    """Start the frame process now, which is cheap while no other thread is at work."""
    _connection()


@cache
def _connection() -> Connection:
    # A fork has gwpy imported already. Among threads, it could inherit a lock that is never freed.
    alone = current_thread() is main_thread()
    process = ForkProcess if alone else SpawnProcess
    ours, theirs = Pipe()
    process(target=_serve, name=PROCESS_NAME, args=(theirs, ours), daemon=True).start()
    theirs.close()
    return ours


def _serve(connection: Connection, other_end: Connection) -> None:
    """Answer calls until the other end goes away, which `recv` reports by raising."""
    gc.freeze()  # what a fork inherits, such as a database connection, is not its own to finalise
    other_end.close()
    faulthandler.disable()  # a crash here is expected of a damaged file
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True:
        function, args, kwargs = connection.recv()
        try:
            connection.send((function.__wrapped__(*args, **kwargs), None))
        except Exception as error:
            connection.send((None, str(error)))
