"""Figures of the glitches themselves. Each is None if the run lacks what it shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Dataset, Shard, Trigger
from glitchscope.export.report.classes import GlitchClass
from glitchscope.export.report.style import new_figure, plain_log
from glitchscope.runs.cut import Cut, spread
from glitchscope.runs.points import Floats, Points
from glitchscope.scanformat import COLOUR_LIMIT, DURATIONS, ENERGIES, IMAGES_FILE
from glitchscope.times import utc

CLASSES_PER_FIGURE = 6
MOST_DOTS = 20_000  # of one class; more only darken it
MOST_IN_LEGEND = 40

Classes = Sequence[GlitchClass]


def glitch_map(points: Points, classes: Classes) -> Figure | None:
    if not (shown := _having(classes, points.position[:, 0])):
        return None
    figure = new_figure(2.6 + _legend_height(shown))
    for axes, (x, y) in zip(figure.subplots(1, 3), ((0, 1), (0, 2), (1, 2)), strict=True):
        _scatter(axes, shown, points.position[:, x], points.position[:, y])
        axes.set(xlabel=f"UMAP {x + 1}", ylabel=f"UMAP {y + 1}")
        axes.set_aspect("equal", "datalim")
    return _with_legend(figure, shown)


def glitchgram(points: Points, classes: Classes) -> Figure | None:
    if not (shown := _having(classes, points.time)):
        return None
    times = points.time[np.concatenate([each.members for each in shown])]
    start, length = np.floor(np.nanmin(times)), np.nanmax(times) - np.nanmin(times)
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, seconds = next(((u, s) for u, s in units if length > 3 * s), ("seconds", 1))
    if not (measures := _measures(points, shown)):
        return None
    figure = new_figure(0.5 + 1.8 * len(measures) + _legend_height(shown))
    panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
    for axes, (label, values) in zip(panels, measures.items(), strict=True):
        _scatter(axes, shown, (points.time - start) / seconds, values)
        axes.set(yscale="log", ylabel=label)
        plain_log(axes.yaxis)
    date = str(utc(float(start)))[:19].replace("T", " ")
    panels[-1].set_xlabel(f"Time ({unit}) from {date} UTC, GPS {start:.0f}")
    return _with_legend(figure, shown)


def distributions(points: Points, classes: Classes) -> Figure | None:
    """A row for each class, scaled to its own peak, so that a rare one can be read."""
    classes = classes[:MOST_IN_LEGEND]
    if not (measures := _measures(points, classes)):
        return None
    figure = new_figure(0.9 + 0.27 * len(classes))
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, (label, values) in zip(panels, measures.items(), strict=True):
        known = values[np.concatenate([each.members for each in classes])]
        edges = np.geomspace(np.nanmin(known) / 1.1, np.nanmax(known) * 1.1, 31)
        for row, each in enumerate(classes):
            counts = np.histogram(values[each.members], edges)[0]
            tops = row + 0.4 - 0.8 * counts / max(counts.max(), 1)
            axes.stairs(tops, edges, baseline=row + 0.4, fill=True, color=each.colour)
            axes.axhline(row + 0.4, color="#d9dce1", lw=0.4, zorder=0)
        axes.set(xscale="log", xlabel=label, ylim=(len(classes) - 0.4, -0.6))
        axes.spines.left.set_visible(False)
        axes.tick_params(axis="y", length=0)
        plain_log(axes.xaxis)
    panels[0].set_yticks(range(len(classes)), [each.short_name for each in classes])
    return figure


def typical_scans(session: Session, home: Path, cut: Cut, classes: Classes) -> Figure | None:
    """A row for each class: its most typical glitch, in the four windows."""
    rows = []
    for each in classes:
        members = each.members[cut.points.has_scan[each.members]]
        if not len(members):
            continue
        typicality = np.nan_to_num(cut.typicality[members])
        place = members[np.lexsort((cut.points.snr[members], typicality))[-1]]
        trigger = session.get_one(Trigger, int(cut.points.trigger[place]))
        path = home / str(session.get_one(Shard, trigger.shard_id).path) / IMAGES_FILE
        if path.is_file():
            rows.append((each, trigger, np.load(path, mmap_mode="r")[trigger.slot]))
    if not rows:
        return None
    figure = new_figure(0.6 + 1.35 * len(rows))
    grid = figure.subplots(len(rows), len(DURATIONS), sharex="col", squeeze=False)
    for panels, (each, trigger, scans) in zip(grid, rows, strict=True):
        dataset = session.get_one(Dataset, trigger.dataset_id)
        low, high = np.log2([dataset.f_min, dataset.f_max])
        ticks = range(int(np.ceil(low)), int(high) + 1, 2)
        for axes, duration, scan in zip(panels, DURATIONS, scans, strict=True):
            extent = (-duration / 2, duration / 2, low, high)
            image = axes.imshow(
                ENERGIES[scan], origin="lower", extent=extent, aspect="auto", interpolation="none"
            )
            image.set_clim(0, COLOUR_LIMIT)
            axes.set_yticks(ticks, [2**tick if axes is panels[0] else "" for tick in ticks])
            marks = np.array([-0.4, 0, 0.4] if duration < 2 else [-3 / 8, 0, 3 / 8]) * duration
            axes.set_xticks(marks, [f"{mark:g}".replace("-", "\N{MINUS SIGN}") for mark in marks])
        panels[0].set_title(each.short_name, loc="left", weight="bold", pad=3)
        panels[0].set_ylabel("Frequency (Hz)")
        when = f"GPS {trigger.time:.3f}" if trigger.time else f"Glitch {trigger.glitch_id}"
        panels[-1].set_title(when, loc="right", fontsize=6.5, color="#5b6270", pad=3)
    for axes in grid[-1]:
        axes.set_xlabel("Time (s)")
    bar = figure.colorbar(image, ax=grid, shrink=min(1, 2 / len(rows)), aspect=25, pad=0.02)
    bar.set_label("Normalised energy")
    return figure


def _having(classes: Classes, values: Floats) -> list[GlitchClass]:
    return [each for each in classes if np.isfinite(values[each.members]).any()]


def _measures(points: Points, classes: Classes) -> dict[str, Floats]:
    """Return what can go on a log axis."""
    both = {"Peak frequency (Hz)": points.frequency, "SNR": points.snr}
    positive = {label: np.where(values > 0, values, np.nan) for label, values in both.items()}
    return {label: values for label, values in positive.items() if _having(classes, values)}


def _scatter(axes: Any, classes: Classes, x: Floats, y: Floats) -> None:
    """Small classes are drawn last and larger, so that a large one cannot hide them."""
    for each in sorted(classes, key=lambda each: -len(each.members)):
        some = spread(each.members, MOST_DOTS)
        size = float(np.clip(9 / len(some) ** 0.25, 1, 3))
        axes.plot(x[some], y[some], "o", ms=size, mew=0, color=each.colour, rasterized=True)


def _legend_height(classes: Classes) -> float:
    return 0.17 * -(-min(len(classes), MOST_IN_LEGEND) // 4)


def _with_legend(figure: Figure, classes: Classes) -> Figure:
    shown = classes[:MOST_IN_LEGEND]
    dots = [Line2D([], [], ls="", marker="o", ms=5, mew=0, color=each.colour) for each in shown]
    names = [each.short_name for each in shown]
    figure.legend(dots, names, loc="outside lower center", ncols=4, handletextpad=0.1)
    return figure
