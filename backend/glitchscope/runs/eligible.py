"""Which of a run's glitches a training may learn from."""

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.tables import Run, Trigger
from glitchscope.parameters.learning import CutParameters
from glitchscope.runs.selection import Filters

FEWEST_TO_TRAIN = 50


def eligible(run: Run, cuts: CutParameters) -> list[ColumnElement[bool]]:
    """Return conditions on `Trigger`."""
    values = CutParameters.pick(cuts.model_dump())
    filters = Filters(**{name.removeprefix("learn_"): value for name, value in values.items()})
    return [in_run(Trigger.dataset_id, run), Trigger.no_scan.is_(None), *filters.measured()]


def count_eligible(session: Session, run: Run, cuts: CutParameters) -> int:
    query = select(func.count()).select_from(Trigger).where(*eligible(run, cuts))
    return session.scalars(query).one()
