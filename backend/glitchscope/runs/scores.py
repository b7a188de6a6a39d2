"""How good a cut is: by its own shape, and against reference labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glitchscope.runs.cut import Cut, spread
from glitchscope.runs.points import Indices

SILHOUETTE_SAMPLE = 200


@dataclass(frozen=True)
class Agreement:
    """Clusters against reference labels. `counts[i][j]` glitches of class i are in cluster j.

    A cluster of None holds the outliers. Macro-F1 pairs classes and clusters one to one.
    """

    ari: float
    nmi: float
    macro_f1: float
    classes: list[str]
    f1: list[float]
    clusters: list[int | None]
    counts: list[list[int]]


@dataclass(frozen=True)
class Silhouettes:
    """The silhouettes on the map of a cluster's members, or of an even sample, from high to low."""

    cluster: int
    mean: float
    values: list[float]


def agreement(labels: Sequence[str | None], clusters: Indices) -> Agreement | None:
    """Compare cluster ids, -1 for an outlier, with labels, among the glitches that have one."""
    known = [index for index, label in enumerate(labels) if label is not None]
    if not known:
        return None
    # Imported late: these take longer to load than the whole server.
    from scipy.optimize import linear_sum_assignment
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    classes, truth = np.unique([str(labels[index]) for index in known], return_inverse=True)
    ids, found = np.unique(clusters[known], return_inverse=True)
    counts = np.zeros((len(classes), len(ids)), np.int64)
    np.add.at(counts, (truth, found), 1)
    pairs = 2 * counts / np.add.outer(counts.sum(1), counts.sum(0)) * (ids >= 0)
    rows, columns = linear_sum_assignment(pairs, maximize=True)
    f1 = np.zeros(len(classes))
    f1[rows] = pairs[rows, columns]
    return Agreement(
        ari=float(adjusted_rand_score(truth, found)),
        nmi=float(normalized_mutual_info_score(truth, found)),
        macro_f1=float(f1.mean()),
        classes=classes.tolist(),
        f1=f1.tolist(),
        clusters=[None if key < 0 else key for key in ids.tolist()],
        counts=counts.tolist(),
    )


def silhouettes(cut: Cut) -> list[Silhouettes]:
    """Return each cluster's silhouettes. With one cluster there are none."""
    if len(cut.members) < 2:
        return []
    from scipy.spatial.distance import cdist

    # Mean distances to a cluster come from up to 2,000 of its members, which is good to 1%.
    budget = max(50, 20_000 // len(cut.members))
    targets = [
        cut.points.position[spread(index, min(2000, budget))] for index in cut.members.values()
    ]
    sizes = np.array([len(target) for target in targets])
    everyone = np.concatenate(targets)
    found = []
    for own, key in enumerate(cut.members):
        queries = targets[own][spread(np.arange(sizes[own]), min(SILHOUETTE_SAMPLE, budget // 4))]
        sums = np.add.reduceat(cdist(queries, everyone), sizes.cumsum() - sizes, axis=1)
        inside = sums[:, own] / max(sizes[own] - 1, 1)
        outside = np.delete(sums / sizes, own, axis=1).min(1)
        values = (
            (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-30) * (sizes[own] > 1)
        )
        found.append(
            Silhouettes(key, float(values.mean()), np.sort(values)[::-1].round(4).tolist())
        )
    return found
