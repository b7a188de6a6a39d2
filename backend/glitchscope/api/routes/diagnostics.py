"""The figures by which the paper judges a model and a clustering, for any run."""

from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from glitchscope.api.dependencies import CatalogDep, RunDep, SessionDep, ViewDep, ViewsDep
from glitchscope.api.responses import BINARY, PNG, cacheable, documented, viridis_png
from glitchscope.api.routes.jobs import Loss
from glitchscope.catalog.tables import Clustering, Model, Run
from glitchscope.errors import ConflictError, NotFoundError
from glitchscope.runs.scores import Agreement, Silhouettes, agreement, silhouettes
from glitchscope.scanformat import RECONSTRUCTIONS_FILE

router = APIRouter(prefix="/runs/{run}/diagnostics", tags=["diagnostics"])

SweepMethod = Literal["spectral", "kmeans"]


class SweepPoint(BaseModel):
    """Means over 20 seeds of clustering the map, each with its standard error."""

    method: SweepMethod
    k: int
    davies_bouldin: float
    davies_bouldin_error: float
    silhouette: float
    silhouette_error: float


class Diagnostics(BaseModel):
    losses: list[Loss]
    sweep: list[SweepPoint]
    silhouettes: list[Silhouettes] = Field(description="Of the current cut.")
    agreement: Agreement | None = Field(description="Of the current cut, given reference labels.")
    examples: list[int] = Field(description="The glitches that have a reconstruction.")


@router.get("")
def get_diagnostics(run: RunDep, view: ViewDep) -> Diagnostics:
    model, clustering = _learnt(run)
    return Diagnostics(
        losses=[Loss(**loss) for loss in model.losses],
        sweep=[SweepPoint(**point) for point in clustering.sweep],
        silhouettes=silhouettes(view.cut),
        agreement=agreement(view.cut.points.reference_label, view.cut.cluster),
        examples=model.examples,
    )


@router.get("/sweep/{method}/{k}", **documented(BINARY))
def get_sweep_labels(
    request: Request, session: SessionDep, views: ViewsDep, run: RunDep, method: SweepMethod, k: int
) -> Response:
    """The clusters that one method and k give: a byte from 0 to k - 1 for each glitch.

    The order is that of the run's columns, and cluster 0 is the largest. A glitch that was not
    learnt has 255. To keep the result, submit a `retrain` job with `redo` set to `clusters`.
    """
    for row, point in enumerate(_learnt(run)[1].sweep):
        if (point["method"], point["k"]) == (method, k):
            learnt = views.points(session, run).learnt
            labels = np.full(len(learnt), 255, np.uint8)
            labels[learnt] = views.file(run).sweep_labels[row]
            return cacheable(request, labels.tobytes())
    raise NotFoundError(f"The sweep has no {method} clustering with k = {k}.")


@router.get("/examples/{glitch_id}/{side}.png", **documented(PNG))
def get_reconstruction(
    request: Request,
    catalog: CatalogDep,
    run: RunDep,
    glitch_id: Annotated[int, Path(description="One of the diagnostics' `examples`.")],
    side: Literal["input", "reconstruction"],
) -> Response:
    """What the VAE was given or what it gave back, as square panels side by side."""
    model, _ = _learnt(run)
    if glitch_id not in model.examples:
        raise NotFoundError(f"Run {run.id} kept no reconstruction of glitch {glitch_id}.")
    images = np.load(catalog.home / model.path / RECONSTRUCTIONS_FILE, mmap_mode="r")
    panels = images[model.examples.index(glitch_id), int(side == "reconstruction")]
    return viridis_png(request, np.hstack(list(panels)))


def _learnt(run: Run) -> tuple[Model, Clustering]:
    if run.model is None or run.clustering is None:
        raise ConflictError(f"Run {run.id} has no diagnostics. {run.note}")
    return run.model, run.clustering
