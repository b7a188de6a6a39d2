"""What all the rows share: the options, the clock, and the row itself."""

import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")
PAPER_GLITCHES = 45_345


@dataclass(frozen=True)
class Row:
    """A line of the table. `met` is None if there is no target, or no peer to measure against."""

    work: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Bench:
    scratch: Path
    scale: float = 1
    cpu_time: bool = False
    ml4gw: Path | None = None

    def size(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.scale))

    def now(self) -> float:
        if not self.cpu_time:
            return time.perf_counter()
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def once(self, work: Callable[[], Result]) -> tuple[float, Result]:
        began = self.now()
        result = work()
        return self.now() - began, result

    def best(self, work: Callable[[], object], tries: int = 3) -> float:
        """Return the seconds that the best of some tries took; the first also fills caches."""
        return min(self.once(work)[0] for _ in range(tries))


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 180 else f"{seconds / 60:.1f} min"


def versus(work: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    compared = f"{peer}: {duration(theirs)}, **{ratio:.1f}x**"
    return Row(work, duration(ours), compared, f"{target:g}x", ratio >= target)
