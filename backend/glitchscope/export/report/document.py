"""Put the report together."""

import base64
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.coverage import seconds_by_reason, spans
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Dataset, Run
from glitchscope.export.names import describe
from glitchscope.export.report import glitch_figures, model_figures, provenance, style
from glitchscope.export.report.classes import GlitchClass, find_classes, spread_of
from glitchscope.export.scope import check_names
from glitchscope.export.templating import render
from glitchscope.export.witnesses import witness_column
from glitchscope.runs.cut import Cut
from glitchscope.runs.records import selected_ids
from glitchscope.runs.scores import agreement
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews

PAGE = "report.html"
MOST_SCANNED = 36  # classes
LEAST_SHARE = 0.05  # of a class, for its witness to be worth naming


def make_report(
    session: Session, catalog: Catalog, views: RunViews, selection: Selection, with_figures: bool
) -> dict[str, bytes]:
    """Return the page and, if asked, each figure as PNG and PDF, by file name."""
    check_names(session, selection)
    run = find_run(session, selection.run)
    view = views.view(session, run)
    points = view.cut.points
    chosen = np.arange(len(points.id))
    narrowed = selection != Selection(run=selection.run)
    if narrowed:
        ids = selected_ids(session, views, selection.model_copy(update={"run": run.id}))
        chosen = np.setdiff1d(points.index(ids), [-1])
    classes = find_classes(view, chosen)
    datasets = session.scalars(select(Dataset).where(in_run(Dataset.id, run))).all()
    simulated = any(dataset.simulated for dataset in datasets)

    files: dict[str, bytes] = {}
    figures = []
    with style.drawing():
        for name, figure, caption in _figures(session, catalog.home, run, view.cut, classes):
            if figure is None:
                continue
            if simulated:
                style.mark_simulated(figure)
            png = style.save(figure, "png", 300 if with_figures else 200)
            figures.append((caption, base64.b64encode(png).decode()))
            if with_figures:
                stem = f"figures/{len(figures):02d}-{name}"
                files |= {f"{stem}.png": png, f"{stem}.pdf": style.save(figure, "pdf", 400)}

    channels, column = witness_column(session, points)

    def witness(each: GlitchClass) -> tuple[str, float] | None:
        shares = np.bincount(column[each.members] + 1, minlength=2)[1:] / len(each.members)
        return (channels[shares.argmax()], shares.max()) if shares.max() >= LEAST_SHARE else None

    files[PAGE] = render(
        "report.html",
        run=run,
        written=datetime.now(UTC),
        simulated=simulated,
        selection=describe(selection) if narrowed else None,
        points=points,
        total=len(chosen),
        seconds=seconds_by_reason(spans(session, run)),
        classes=classes,
        spread_of=spread_of,
        witness=witness if channels else None,
        agreement=agreement(points.reference_label, view.cut.cluster) if run.clustering else None,
        figures=figures,
        commands=provenance.commands(session, run),
        strain=provenance.strain_files(session, run),
        skipped=[file for dataset in datasets for file in dataset.skipped],
        parameters=run.dataset.parameters | run.parameters,
        versions=provenance.versions(),
    )
    return files


def _figures(
    session: Session, home: Path, run: Run, cut: Cut, classes: list[GlitchClass]
) -> Iterator[tuple[str, Figure | None, str]]:
    """Yield each figure with its name and caption, one at a time."""
    caption = "The 3D UMAP of the latents, seen along each of its axes."
    yield "map", glitch_figures.glitch_map(cut.points, classes), caption
    scanned = [each for each in classes if each.cluster or not cut.clusters][:MOST_SCANNED]
    if scanned:
        pages = -(-len(scanned) // glitch_figures.CLASSES_PER_FIGURE)
        for places in np.array_split(range(len(scanned)), pages):
            figure = glitch_figures.typical_scans(session, home, cut, [scanned[i] for i in places])
            which = "most typical" if cut.clusters else "loudest"
            yield "scans", figure, f"The {which} glitch of each class, over 0.5, 1, 2 and 4 s."
    yield "glitchgram", glitch_figures.glitchgram(cut.points, classes), "Glitches against time."
    caption = "How each class is distributed, in logarithmic bins, each scaled to its own peak."
    yield "distributions", glitch_figures.distributions(cut.points, classes), caption
    if run.model:
        caption = "The VAE's loss after each epoch. Test glitches were held out of training."
        yield "losses", model_figures.losses(run.model), caption
        caption = "What the VAE was given and what it gave back, by glitch id."
        yield "reconstructions", model_figures.reconstructions(home, run.model), caption
    if run.clustering:
        caption = (
            "Scores of clustering the map into k parts: means over seeds, with standard errors. "
            "A low index and a high silhouette are better."
        )
        yield "sweep", model_figures.sweep(run.clustering), caption
        caption = "Silhouettes on the map of an even sample of each cluster. Lines mark the means."
        yield "silhouettes", model_figures.silhouette_profiles(cut, classes), caption
