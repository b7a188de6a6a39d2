"""What a run's datasets come to. A watched folder gives a run over a thousand of them a day."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.coverage import Span, spans
from glitchscope.catalog.tables import Dataset, Json, Run, Shard

MOST_SKIPPED = 1000


@dataclass(frozen=True)
class Totals:
    glitches: int
    simulated: bool
    detectors: list[str]
    segments: list[Span]
    skipped: list[Json]


def add_up(session: Session, run: Run) -> Totals:
    query = select(Dataset.size, Dataset.simulated, Dataset.skipped).where(in_run(Dataset.id, run))
    sizes, simulated, skipped = zip(*session.execute(query), strict=True)
    detectors = select(Shard.ifo).where(in_run(Shard.dataset_id, run)).distinct()
    return Totals(
        glitches=sum(filter(None, sizes)),
        simulated=any(simulated),
        detectors=sorted(filter(None, session.scalars(detectors))),
        segments=spans(session, run),
        skipped=[file for files in skipped for file in files][:MOST_SKIPPED],
    )
