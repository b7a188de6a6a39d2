"""Work in batches that suit the device, and keep a GPU supplied with them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")


def batch_size(device: torch.device, cpu: int, gpu: int) -> int:
    """A CPU is fastest on what fits its cache, and a GPU on enough to hide each call's cost."""
    return cpu if device.type == "cpu" else gpu


def in_batches(work: Callable[[slice], Result], count: int, size: int) -> Iterator[Result]:
    """Yield `work` on consecutive slices of `count` items, halving them if GPU memory runs out."""
    first = 0
    while first < count:
        size = min(size, count - first)
        try:
            result = work(slice(first, first + size))
        except torch.OutOfMemoryError as error:
            if size == 1:
                raise _no_memory("even one item at a time", "Free some of it") from error
            size //= 2
            continue
        first += size
        yield result


@contextmanager
def needing_memory(what: str, remedy: str) -> Iterator[None]:
    """Explain a lack of GPU memory, in work whose result a smaller batch would change."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise _no_memory(what, remedy) from error


def _no_memory(what: str, remedy: str) -> UserError:
    return UserError(
        f"The GPU has too little free memory for {what}. {remedy}, or set GLITCHSCOPE_DEVICE=cpu."
    )


def upload(arrays: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    """Stack arrays on a device. Through pinned memory, the host need not wait for a GPU."""
    kind = torch.from_numpy(np.empty(0, arrays[0].dtype)).dtype
    shape = (len(arrays), *arrays[0].shape)
    staged = torch.empty(shape, dtype=kind, pin_memory=device.type == "cuda")
    np.stack(arrays, out=staged.numpy())
    return staged.to(device, non_blocking=True)


def ahead(load: Callable[[Item], Result], items: Iterable[Item], depth: int) -> Iterator[Result]:
    """Yield `load` of each item in order, while threads load the next `depth`."""
    if not depth:
        yield from map(load, items)
        return
    with ThreadPoolExecutor(depth) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(load, item))
            if len(waiting) > depth:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
