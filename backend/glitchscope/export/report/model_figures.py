"""Figures by which a model and a clustering are judged. Each is None if it would be empty."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from glitchscope.catalog.tables import Clustering, Model
from glitchscope.export.report.glitch_figures import MOST_IN_LEGEND, Classes
from glitchscope.export.report.style import GREY, INK, new_figure
from glitchscope.runs.cut import Cut
from glitchscope.runs.scores import silhouettes
from glitchscope.scanformat import RECONSTRUCTIONS_FILE

EXAMPLES = 4


def losses(model: Model) -> Figure | None:
    if not model.losses:
        return None
    figure = new_figure(2.3)
    axes = figure.subplots()
    marker = "o" if len(model.losses) <= 30 else ""
    for key, label, colour, line in (("train", "Training", INK, "-"), ("test", "Test", GREY, "--")):
        if pairs := [(row["epoch"], row[key]) for row in model.losses if row[key] is not None]:
            axes.plot(*np.transpose(pairs), line, marker=marker, ms=3, color=colour, label=label)
    axes.set(xlabel="Epoch", ylabel="Loss")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def reconstructions(home: Path, model: Model) -> Figure | None:
    path = home / model.path / RECONSTRUCTIONS_FILE
    if not model.examples or not path.is_file():
        return None
    examples = np.load(path, mmap_mode="r")[:EXAMPLES]
    figure = new_figure(0.5 + len(examples) * (0.06 + 3.3 / examples.shape[2]))
    grid = figure.subplots(len(examples), 2, squeeze=False)
    for row, pair, glitch_id in zip(grid, examples, model.examples, strict=False):
        for axes, panels in zip(row, pair, strict=True):
            gaps = ((0, 0), (0, 0), (0, max(1, panels.shape[2] // 32)))
            strip = np.hstack(list(np.pad(panels.astype(float), gaps, constant_values=np.nan)))
            axes.imshow(strip, origin="lower", vmin=0, vmax=255, interpolation="none")
            axes.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(str(glitch_id), rotation=0, ha="right", va="center", fontsize=7)
    grid[0, 0].set_title("Input")
    grid[0, 1].set_title("Reconstruction")
    return figure


def sweep(clustering: Clustering) -> Figure | None:
    if not clustering.sweep:
        return None
    figure = new_figure(2.6)
    scores = {"davies_bouldin": "Davies-Bouldin index", "silhouette": "Mean silhouette"}
    methods = (("spectral", "Spectral", INK, "o-"), ("kmeans", "k-means++", GREY, "s--"))
    for axes, (score, label) in zip(figure.subplots(1, 2), scores.items(), strict=True):
        for method, name, colour, line in methods:
            rows = [row for row in clustering.sweep if row["method"] == method]
            k, mean, error = ([row[key] for row in rows] for key in ("k", score, f"{score}_error"))
            axes.errorbar(k, mean, error, fmt=line, ms=3, capsize=2, color=colour, label=name)
        axes.set(xlabel="Number of clusters, k", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def silhouette_profiles(cut: Cut, classes: Classes) -> Figure | None:
    """Every class gets the same height, so that a rare one can be read."""
    found = {each.cluster: each for each in silhouettes(cut)}
    shown = [(each, found[each.cluster]) for each in classes if each.cluster in found]
    if not (shown := shown[:MOST_IN_LEGEND]):
        return None
    figure = new_figure(0.8 + 0.25 * len(shown))
    axes = figure.subplots()
    for row, (each, scores) in enumerate(shown):
        edges = row + np.linspace(-0.42, 0.42, len(scores.values) + 1)
        axes.stairs(scores.values, edges, orientation="horizontal", fill=True, color=each.colour)
        axes.plot([scores.mean] * 2, edges[[0, -1]], color=INK, lw=0.9)
    axes.set_yticks(range(len(shown)), [each.short_name for each, _ in shown])
    axes.axvline(0, color=INK, lw=0.6)
    axes.set(xlabel="Silhouette", ylim=(len(shown) - 0.4, -0.6))
    axes.set_xlim(right=1)
    return figure
