"""Work out what the paths that a user gave hold."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from glitchscope.errors import UserError
from glitchscope_worker.readers.gravityspy import (
    PNG_NAME,
    ImageGlitch,
    inspect_pngs,
    inspect_training_set,
)
from glitchscope_worker.readers.strain import (
    HDF5_SUFFIXES,
    SUFFIXES,
    UNKNOWN_DETECTOR,
    StrainFile,
    UnreadableError,
    inspect_strain,
    is_channel,
    reading,
)
from glitchscope_worker.readers.timeline import Stretch, plan_stretches
from glitchscope_worker.science.strain.series import SHORTEST_SECONDS
from glitchscope_worker.science.strain.tiling import highest_frequency


@dataclass
class Inputs:
    """Either strain or images, and the files that cannot be used."""

    strain: list[StrainFile] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    images: list[ImageGlitch] = field(default_factory=list)
    skipped: list[UnreadableError] = field(default_factory=list)

    def fingerprint(self, *more: object) -> str:
        """Return a hash that changes if a usable file does, or if `more` does."""
        paths = {file.path for file in self.strain} | {p for i in self.images for p in i.paths}
        stats = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, sorted(paths))]
        return hashlib.sha256(repr((self.strain, self.images, stats, more)).encode()).hexdigest()


def inspect_inputs(
    paths: Sequence[str], channels: Sequence[str], f_min: float, q_min: float
) -> Inputs:
    """Read the headers of files and folders. Raise a `UserError` if there is nothing to analyse."""
    inputs = Inputs()
    files = sorted({file.resolve(): file for path in paths for file in _files(Path(path))}.values())
    images = list(inspect_pngs([file for file in files if file.suffix.lower() == ".png"]))
    for file in files:
        try:
            found = inspect_training_set(file) if file.suffix.lower() in HDF5_SUFFIXES else []
            images += found
            if not found and file.suffix.lower() != ".png":
                inputs.strain += [_in_band(s, f_min, q_min) for s in inspect_strain(file, channels)]
        except UnreadableError as error:
            inputs.skipped.append(error)
    inputs.skipped += [image for image in images if isinstance(image, UnreadableError)]
    inputs.images = list({i.source_id: i for i in images if isinstance(i, ImageGlitch)}.values())
    inputs.stretches = plan_stretches(inputs.strain)
    used = {file for stretch in inputs.stretches for file in stretch.files}
    inputs.skipped += [
        UnreadableError(
            file.path, f"is not used, since another file has {file.ifo} at the same time"
        )
        for file in inputs.strain
        if file not in used
    ]
    folders = {Path(image.paths[0]).parent for image in inputs.images if image.group is None}
    if len(folders) == 1 and folders <= set(map(Path, paths)):  # not sorted into classes
        inputs.images = [
            image if image.group else replace(image, label=None) for image in inputs.images
        ]
    _check(inputs, paths, channels)
    return inputs


def _files(path: Path) -> Iterator[Path]:
    with reading(path):
        is_file, is_folder = path.is_file(), path.is_dir()
    if is_file:
        yield path
    elif is_folder:
        seen = set()
        for folder, folders, names in os.walk(path, followlinks=True):
            seen.add(Path(folder).resolve())
            folders[:] = [
                f for f in folders if f[0] != "." and Path(folder, f).resolve() not in seen
            ]
            for name in names:
                if name[0] != "." and (name.lower().endswith(SUFFIXES) or PNG_NAME.fullmatch(name)):
                    yield Path(folder, name)
    else:
        raise UserError(f"There is no file or folder {path}.")


def _in_band(file: StrainFile, f_min: float, q_min: float) -> StrainFile:
    top = highest_frequency(q_min, file.rate)
    if top <= f_min:
        reason = (
            f"reaches only {top:.0f} Hz at {file.rate} samples a second, below f_min ({f_min:g})"
        )
        raise UnreadableError(file.path, reason)
    return file


def _check(inputs: Inputs, paths: Sequence[str], channels: Sequence[str]) -> None:
    if inputs.strain and inputs.images:
        raise UserError("The paths hold both strain and Gravity Spy images. Run them separately.")
    if not inputs.strain and not inputs.images:
        if not inputs.skipped:
            kinds = f"{', '.join(SUFFIXES)} or Gravity Spy images"
            raise UserError(f"Found no {kinds} in {', '.join(paths)}.")
        others = len(inputs.skipped) - 1
        raise UserError(
            f"{inputs.skipped[0]}" + (f" Nor can the other {others} be used." * bool(others))
        )
    unnamed = [file for file in inputs.strain if UNKNOWN_DETECTOR == file.ifo != file.channel[:2]]
    for first, second in pairwise(sorted(unnamed, key=lambda file: file.start)):
        if second.start < first.end - 1e-6:
            raise UserError(
                f"{first.path} and {second.path} overlap, and may be of different detectors. "
                "Put the detector, such as K1, in each file's name."
            )
    for wanted in channels:
        if not any(is_channel(wanted, file.channel) for file in inputs.strain):
            raise UserError(f"None of the files has the channel {wanted}.")
    if inputs.strain:
        longest = max(inputs.stretches, key=lambda stretch: stretch.files[-1].end - stretch.origin)
        seconds = max(file.end for file in longest.files) - longest.origin
        if seconds < SHORTEST_SECONDS - 1e-6:
            raise UserError(
                f"{longest.files[0].path} has only {seconds:g} s of strain in a row; "
                f"the search needs {SHORTEST_SECONDS} s."
            )
