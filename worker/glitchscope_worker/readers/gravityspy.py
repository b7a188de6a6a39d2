"""Gravity Spy's images: class folders of PNG files, or the training set's HDF5 file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glitchscope.scanformat import COLOUR_LIMIT, DURATIONS
from glitchscope.viridis import LUMA, LUMA_WEIGHTS
from glitchscope_worker.readers.strain import UnreadableError, reading

FREQUENCY_RANGE = (10.0, 2048.0)
PNG_NAME = re.compile(
    r"(?P<ifo>[A-Z]\d)_(?P<id>.+)_spectrogram_(?P<duration>\d+(\.\d+)?)\.png", re.I
)
_FULL_SIZE, _PLOT_SIZE, _PLOT_BOX = (800, 600), (569, 479), (101, 61, 674, 540)


@dataclass(frozen=True)
class ImageGlitch:
    """A glitch's images: a PNG file for each duration, or a `group` in one HDF5 file."""

    source_id: str
    ifo: str | None
    label: str | None
    paths: Sequence[str]
    group: str | None = None

    def read(self) -> NDArray[np.float32]:
        """Return energies of shape (durations, rows, columns), with the lowest frequency first."""
        if self.group is None:
            levels = [_png_levels(path) for path in self.paths]
        else:
            levels = _hdf5_levels(self.paths[0], self.group)
        with reading(self.paths[0]):
            return (np.stack(levels)[:, ::-1] * (COLOUR_LIMIT / 255)).astype(np.float32)


def inspect_pngs(paths: Sequence[Path]) -> Iterator[ImageGlitch | UnreadableError]:
    """Gather files named like `H1_{id}_spectrogram_0.5.png` into glitches."""
    found: dict[tuple[Path, str, str], dict[float, str]] = defaultdict(dict)
    for path in paths:
        if name := PNG_NAME.fullmatch(path.name):
            found[path.parent, name["ifo"].upper(), name["id"]][float(name["duration"])] = str(path)
        else:
            yield UnreadableError(path, "is not named like H1_{id}_spectrogram_0.5.png")
    for (folder, ifo, source_id), files in found.items():
        if missing := [f"{duration:g}" for duration in DURATIONS if duration not in files]:
            yield UnreadableError(min(files.values()), f"lacks its {' and '.join(missing)} s image")
        else:
            yield ImageGlitch(
                source_id, ifo, folder.name, [files[duration] for duration in DURATIONS]
            )


def inspect_training_set(path: Path) -> list[ImageGlitch]:
    """List the glitches under `/{label}/{split}/{id}`; an HDF5 file of another kind has none."""
    with reading(path), h5py.File(path) as file:
        return [
            ImageGlitch(source_id, None, label, [str(path)], glitch.name)
            for label, splits in _groups(file)
            for _, split in _groups(splits)
            for source_id, glitch in _groups(split)
            if "0.5.png" in glitch
        ]


def _groups(parent: h5py.Group) -> Iterator[tuple[str, h5py.Group]]:
    return ((name, item) for name, item in parent.items() if isinstance(item, h5py.Group))


def _png_levels(path: str) -> NDArray[np.floating]:
    with reading(path), Image.open(path) as image:
        if image.size not in (_FULL_SIZE, _PLOT_SIZE):
            size = f"{image.width} x {image.height}"
            raise UnreadableError(path, f"is {size}, not 800 x 600 or 569 x 479 like Gravity Spy's")
        plot = image.crop(_PLOT_BOX) if image.size == _FULL_SIZE else image
        grey = plot.convert("RGB").convert("L", (*LUMA_WEIGHTS, 0))
        return _levels(np.arange(256) / 255).take(np.asarray(grey))


def _hdf5_levels(path: str, group: str) -> list[NDArray[np.floating]]:
    with reading(path), h5py.File(path) as file:
        greys = [np.squeeze(file[group][f"{duration}.png"][()]) for duration in DURATIONS]
    if not all(grey.ndim == 2 and grey.min() >= 0 and grey.max() <= 1 for grey in greys):
        raise UnreadableError(path, f"has images under {group} that are not grey from 0 to 1")
    return [_levels(grey) for grey in greys]


def _levels(grey: NDArray[np.floating]) -> NDArray[np.floating]:
    """Viridis grows steadily lighter, so its grey gives back the place on the colour bar."""
    return np.asarray(np.interp(grey, LUMA, np.arange(256)))
