"""Have a worker draw the scans at any time that has strain, and keep the latest for a while."""

import hashlib
import json
from dataclasses import dataclass
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from sqlalchemy.orm import Session

from glitchscope.catalog.sources import sources_at
from glitchscope.catalog.tables import Json
from glitchscope.errors import NotFoundError, UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.questions import ask

REACH_SECONDS = 128  # of strain either side, which is more than whitening needs

_turns = [Lock() for _ in range(64)]  # the four images of one time are asked for at once


@dataclass(frozen=True)
class Drawing:
    images: NDArray[np.uint8]  # as in `scanformat`
    series: NDArray[np.float32]
    about: Json


def drawing_at(session: Session, broker: Broker, gps: float, ifo: str | None) -> Drawing:
    here = sources_at(session, gps, ifo)
    if not here:
        raise NotFoundError(
            f"The catalog knows of no {f'{ifo} ' if ifo else ''}strain at GPS {gps}."
        )
    if len(detectors := sorted({source.ifo for source in here})) > 1:
        raise UserError(f"ifo: {' and '.join(detectors)} have strain at GPS {gps}. Choose one.")
    near = sources_at(session, gps, here[0].ifo, REACH_SECONDS)
    question = {"gps": gps, "dataset": here[0].dataset_id, "sources": [s.id for s in near]}
    name = hashlib.sha256(repr((question, [s.path for s in near])).encode()).hexdigest()[:32]
    path = f"cache/drawings/{name}.safetensors"
    file = broker.catalog.home / path
    with _turns[hash(name) % len(_turns)]:
        if not file.exists():
            ask(broker, "draw", {**question, "path": path})
        with safe_open(file, "numpy") as opened:
            about = json.loads(opened.metadata()["about"])
            return Drawing(opened.get_tensor("images"), opened.get_tensor("series"), about)
