"""The tree of a clustering, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from glitchscope.scanformat import check_version

Ints = NDArray[np.int32]
VERSION = 1


@dataclass(frozen=True)
class Tree:
    """A binary tree over leaves 0 to n - 1, from fine to coarse.

    Row `i` of `merges` joins two nodes into node `n + i`, as in SciPy's linkage matrix.
    """

    merges: Ints

    @property
    def leaf_count(self) -> int:
        return len(self.merges) + 1

    def cut(self, clusters: int) -> list[list[int]]:
        """Return the leaves of each cluster when there are this many clusters."""
        groups = {leaf: [leaf] for leaf in range(self.leaf_count)}
        merges = self.merges[: self.leaf_count - clusters].tolist()
        for node, (left, right) in enumerate(merges, self.leaf_count):
            groups[node] = groups.pop(left) + groups.pop(right)
        return [sorted(group) for group in groups.values()]

    def cluster_of_leaf(self, clusters: int) -> NDArray[np.int64]:
        """Number each leaf's cluster at a cut. A spare last entry gives -1 for a leaf of -1."""
        numbers = np.full(self.leaf_count + 1, -1)
        for number, leaves in enumerate(self.cut(clusters)):
            numbers[leaves] = number
        return numbers

    def split(self, leaves: list[int]) -> list[list[int]]:
        """Part two or more leaves at the last merge that joins any of them."""
        groups = {leaf: [leaf] for leaf in leaves}
        halves: list[list[int]] = []
        for node, children in enumerate(self.merges.tolist(), self.leaf_count):
            parts = [groups.pop(child) for child in children if child in groups]
            if parts:
                groups[node] = [leaf for part in parts for leaf in part]
            if len(parts) == 2:
                halves = parts
        return [sorted(half) for half in halves]

    def totals(self, by_leaf: NDArray[np.int64]) -> NDArray[np.int64]:
        """Sum the rows of a (leaves, ...) array up the tree, giving a row for every node."""
        totals = np.concatenate([by_leaf, np.zeros_like(by_leaf[1:])])
        for node, (left, right) in enumerate(self.merges.tolist(), self.leaf_count):
            totals[node] = totals[left] + totals[right]
        return totals


@dataclass(frozen=True)
class ClusteringFile:
    """What is needed to judge any cut. Arrays over glitches hold the learnt ones, in order."""

    tree: Tree
    neighbours: Ints  # (glitches, k), nearest first
    repeats: list[tuple[Ints, Tree]]  # leaves and tree under other seeds; -1 was left out
    sweep_labels: NDArray[np.uint8]  # (rows of the sweep, glitches)

    def save(self, path: Path) -> None:
        arrays = {"merges": self.tree.merges, "neighbours": self.neighbours}
        for index, (leaves, tree) in enumerate(self.repeats):
            arrays |= {f"repeat.{index}.leaves": leaves, f"repeat.{index}.merges": tree.merges}
        packed = {name: np.ascontiguousarray(array, np.int32) for name, array in arrays.items()}
        save_file({**packed, "sweep_labels": self.sweep_labels}, path, {"format": str(VERSION)})

    @classmethod
    def load(cls, path: Path) -> "ClusteringFile":
        with safe_open(path, "numpy") as file:
            check_version(file.metadata().get("format"), VERSION, "clusters")
        arrays = load_file(path)
        repeats = [
            (arrays[f"repeat.{index}.leaves"], Tree(arrays[f"repeat.{index}.merges"]))
            for index in range(sum(name.endswith(".leaves") for name in arrays))
        ]
        return cls(Tree(arrays["merges"]), arrays["neighbours"], repeats, arrays["sweep_labels"])
