"""The auxiliary channels that witnessed glitches, from hveto's results."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from glitchscope.api.dependencies import RunDep, SessionDep, ViewDep, ViewsDep
from glitchscope.api.responses import BINARY, cacheable, documented
from glitchscope.export.witnesses import Witnesses, forget_all, summarise, witness_column

router = APIRouter(tags=["exports"])


class Forgotten(BaseModel):
    glitches: int


@router.get("/runs/{run}/witnesses")
def list_witnesses(session: SessionDep, view: ViewDep) -> Witnesses:
    """List the channels that witnessed a run's glitches, and their share of each family."""
    return summarise(session, view)


@router.get("/runs/{run}/witnesses/column", **documented(BINARY))
def get_witness_column(
    request: Request, session: SessionDep, views: ViewsDep, run: RunDep
) -> Response:
    """A little-endian int32 for each glitch, in the order of the run's other columns.

    It is a place in the `channels` of `/runs/{run}/witnesses`, or -1 for no witness.
    """
    _, column = witness_column(session, views.points(session, run))
    return cacheable(request, column.astype("<i4").tobytes())


@router.delete("/witnesses")
def forget_witnesses(session: SessionDep) -> Forgotten:
    """Forget every witness. Importing hveto's results again brings them back."""
    count = forget_all(session)
    session.commit()
    return Forgotten(glitches=count)
