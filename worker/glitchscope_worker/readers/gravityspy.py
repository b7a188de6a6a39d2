"""Gravity Spy's images: class folders of PNG files, or the training set's HDF5 file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.kinds import PNG_NAME
from glitchscope.scanformat import COLOUR_LIMIT, DURATIONS
from glitchscope.viridis import LUMA, LUMA_WEIGHTS
from glitchscope_worker.readers.detectors import detector_named
from glitchscope_worker.readers.triggers import NUMBERS, TriggerFile

FREQUENCY_RANGE = (10.0, 2048.0)
_FULL_SIZE, _PLOT_SIZE, _PLOT_BOX = (800, 600), (569, 479), (101, 61, 674, 540)


@dataclass(frozen=True)
class ImageGlitch:
    """A glitch's images: a PNG file for each duration, or a `group` in one HDF5 file."""

    source_id: str
    ifo: str | None
    label: str | None
    paths: Sequence[str]
    group: str | None = None
    measures: dict[str, float] = field(default_factory=dict)  # from the metadata table

    def read(self) -> NDArray[np.float32]:
        """Return energies of shape (durations, rows, columns), with the lowest frequency first."""
        if self.group is None:
            energies = [_png_energies(path) for path in self.paths]
        else:
            energies = _hdf5_energies(self.paths[0], self.group)
        with reading(self.paths[0]):
            return np.stack([energy[::-1] for energy in energies])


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


def add_metadata(images: list[ImageGlitch], tables: Sequence[TriggerFile]) -> list[str]:
    """Give images the times, and anything else they lack, of the rows with their ids.

    Return what there is to say about it.
    """
    rows = pd.concat([table.rows for table in tables]).dropna(subset="source_id")
    rows = rows.drop_duplicates("source_id").set_index("source_id")
    ours = rows[rows.index.isin([image.source_id for image in images])]
    found = {
        source_id: {str(name): value for name, value in row.items() if pd.notna(value)}
        for source_id, row in ours.to_dict("index").items()
    }
    for index, image in enumerate(images):
        if row := found.get(image.source_id):
            images[index] = replace(
                image,
                ifo=image.ifo or detector_named(row.get("ifo", "")),
                label=image.label or row.get("reference_label"),
                measures={name: row[name] for name in NUMBERS if name in row},
            )
    unmatched = len(rows) - len(found)
    return [
        f"The metadata gives the times of {len(found):,} of the {len(images):,} glitches."
        + f" Its other {unmatched:,} rows have no images, and are left out." * bool(unmatched)
    ]


def _groups(parent: h5py.Group) -> Iterator[tuple[str, h5py.Group]]:
    return ((name, item) for name, item in parent.items() if isinstance(item, h5py.Group))


def _png_energies(path: str) -> NDArray[np.float32]:
    with reading(path), Image.open(path, formats=["PNG"]) as image:
        if image.size not in (_FULL_SIZE, _PLOT_SIZE):
            size = f"{image.width} x {image.height}"
            raise UnreadableError(path, f"is {size}, not 800 x 600 or 569 x 479 like Gravity Spy's")
        plot = image.crop(_PLOT_BOX) if image.size == _FULL_SIZE else image
        grey = plot.convert("RGB").convert("L", (*LUMA_WEIGHTS, 0))
        return _energies(np.arange(256) / 255).take(np.asarray(grey))


def _hdf5_energies(path: str, group: str) -> list[NDArray[np.float32]]:
    with reading(path), h5py.File(path) as file:
        greys = [np.squeeze(file[group][f"{duration}.png"][()]) for duration in DURATIONS]
    if not all(grey.ndim == 2 and grey.min() >= 0 and grey.max() <= 1 for grey in greys):
        raise UnreadableError(path, f"has images under {group} that are not grey from 0 to 1")
    return [_energies(grey) for grey in greys]


def _energies(grey: NDArray[np.floating]) -> NDArray[np.float32]:
    """Viridis grows steadily lighter, so its grey gives back the place on the colour bar."""
    return np.asarray(np.interp(grey, LUMA, np.linspace(0, COLOUR_LIMIT, 256)), np.float32)
