"""A run's glitches as binary columns, which is how the page gets them."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter, Request, Response
from numpy.typing import NDArray

from glitchscope.api.dependencies import ViewDep
from glitchscope.api.responses import BINARY, cacheable, documented
from glitchscope.runs.points import Points
from glitchscope.runs.views import RunView

router = APIRouter(tags=["runs"])

Column = Literal[
    "id",
    "position",
    "time",
    "frequency",
    "snr",
    "duration",
    "detector",
    "has_scan",
    "learnt",
    "novelty",
    "cluster",
    "confidence",
    "typicality",
    "family",
    "suggested_family",
    "suggestion_confidence",
]
_TYPES = {
    "id": "<u4",
    "time": "<f8",
    "detector": "S2",
    "has_scan": "u1",
    "learnt": "u1",
    "cluster": "<i4",
    "family": "<i4",
    "suggested_family": "<i4",
}
_DERIVED: dict[str, Callable[[RunView], NDArray[Any]]] = {
    "detector": lambda view: _detectors(view.cut.points),
    "cluster": lambda view: view.cut.cluster,
    "confidence": lambda view: view.cut.confidence,
    "typicality": lambda view: view.cut.typicality,
    "family": lambda view: view.family_of,
    "suggested_family": lambda view: view.proposals.family,
    "suggestion_confidence": lambda view: view.proposals.confidence,
}


@router.get("/runs/{run}/columns/{column}", **documented(BINARY))
def get_column(request: Request, view: ViewDep, column: Column) -> Response:
    """One little-endian value for each glitch of the run, in the same order in every column.

    Glitches are only ever appended, so columns read at different times agree up to the shortest.

    | Column | Type | Notes |
    |---|---|---|
    | `id` | uint32 | |
    | `time` | float64 | |
    | `detector` | 2 bytes | Its name in ASCII, such as `K1`, or zeros |
    | `has_scan`, `learnt` | uint8 | 0 or 1. A glitch that was not learnt was placed afterwards |
    | `cluster` | int32 | -1 for none |
    | `family`, `suggested_family` | int32 | An id, or 0. A labelled glitch has no suggestion |
    | `position` | 3 float32 | |
    | The rest | float32 | |

    A missing float is NaN.
    """
    read = _DERIVED.get(column)
    values = read(view) if read else getattr(view.cut.points, column)
    return cacheable(request, values.astype(_TYPES.get(column, "<f4")).tobytes())


def _detectors(points: Points) -> NDArray[np.bytes_]:
    return np.array([name.encode() for name in (*points.detectors, "")], "S2")[points.detector]
