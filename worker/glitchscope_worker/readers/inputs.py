"""Work out what the paths that a user gave hold."""

import hashlib
import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.folders import Folders
from glitchscope.files.hdf5 import check_self_contained
from glitchscope.files.intervals import Intervals, contains, union
from glitchscope_worker.readers import gravityspy, triggerset
from glitchscope_worker.readers.gravityspy import ImageGlitch
from glitchscope_worker.readers.listing import Listed, MissingError, list_files
from glitchscope_worker.readers.omicron import other_channels
from glitchscope_worker.readers.restriction import Restriction, read_flags
from glitchscope_worker.readers.strain import (
    STRAIN_SUFFIXES,
    StrainFile,
    inspect_strain,
    is_strain_text,
)
from glitchscope_worker.readers.triggers import TriggerFile, read_triggers, trigger_dataset
from glitchscope_worker.readers.triggerset import TriggerSet

MOST_NAMED = 5  # of the files that are passed over


@dataclass(frozen=True)
class Request:
    """What to read, and how. The first fields are those of `InputParameters`."""

    paths: Sequence[str] = ()
    triggers: Sequence[str] = ()
    segments: Sequence[str] = ()
    flags: Sequence[str] = ()
    channels: Sequence[str] = ()
    detector: str | None = None
    start: float | None = None
    end: float | None = None

    folders: Folders = field(default_factory=Folders)
    downloaded: Sequence[Path] = ()
    cuts: Mapping[str, float] = field(default_factory=dict)
    merge_window: float = 0.1
    check_strain: Callable[[StrainFile], None] = lambda file: None
    run_channels: Mapping[str, Sequence[str]] | None = None  # by detector, if this is an update
    seconds: float = math.inf  # a preview looks at no further file after this long

    @property
    def usual_channels(self) -> list[str]:
        return [name for names in (self.run_channels or {}).values() for name in names]


@dataclass
class Inputs:
    """Strain, triggers or images, and the files that cannot be used."""

    restriction: Restriction
    strain: list[StrainFile] = field(default_factory=list)
    search: bool = True  # false if triggers replace the search
    trigger_files: list[TriggerFile] = field(default_factory=list)
    triggers: TriggerSet | None = None
    images: list[ImageGlitch] = field(default_factory=list)
    skipped: list[UnreadableError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    met_strain: bool = False  # whether or not it could be used
    unseen: int = 0  # files that a preview had no time for

    def fingerprint(self, *more: object) -> str:
        """Return a hash that changes if the usable data does, or if `more` does."""
        paths = {file.path for file in self.strain} | {p for i in self.images for p in i.paths}
        stats = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, sorted(paths))]
        digest = hashlib.sha256(repr((self.strain, self.images, stats, more)).encode())
        for ifo in sorted({file.ifo for file in self.strain}):
            digest.update(self.restriction.allowed(ifo).tobytes())
        if self.triggers:
            hashes = pd.util.hash_pandas_object(self.triggers.rows, index=False)
            digest.update(hashes.to_numpy().tobytes())
            for ifo, livetime in self.triggers.livetime.items():
                digest.update(ifo.encode() + livetime.tobytes())
        return digest.hexdigest()


def covered(files: Sequence[StrainFile]) -> dict[str, Intervals]:
    """Return the time that each detector has files for."""
    spans = defaultdict(list)
    for file in files:
        spans[file.ifo].append((file.start, file.end))
    return {ifo: union(pairs) for ifo, pairs in sorted(spans.items())}


def inspect_inputs(request: Request) -> Inputs:
    """Read the headers of strain and images, and all of the triggers and segments."""
    flags = read_flags(request.segments, request.flags, request.folders)
    inputs = Inputs(Restriction(request.start, request.end, flags))
    deadline = time.monotonic() + request.seconds
    data = list_files(request.paths, request.folders)
    given = list_files(request.triggers, request.folders)
    inputs.skipped += data.skipped + given.skipped
    missing = [error.path for error in inputs.skipped if isinstance(error, MissingError)]
    if missing and request.run_channels is None:  # in a watched folder, files come and go
        raise UserError(f"There is no file or folder {missing[0]}.")

    files = [*data.files.values(), *(Listed(path, "hdf5", True) for path in request.downloaded)]
    loose = _read_data(inputs, request, files, deadline)
    if inputs.strain and inputs.images:
        raise UserError("The paths hold both strain and Gravity Spy images. Run them separately.")
    loose_paths = {file.path for file in loose}
    wanted = [  # one folder may be given both for its strain and for its triggers
        file
        for real, file in given.files.items()
        if real not in data.files or data.files[real].path in loose_paths
    ]
    wanted = [f for f in wanted if f.named or f.kind not in ("frames", "image", "segments")]
    inputs.search = not request.triggers
    if request.triggers:
        before = len(inputs.skipped)
        _read_triggers(inputs, request, wanted, deadline)
        if not inputs.trigger_files and not inputs.unseen:
            raise nothing_usable(
                given.skipped + inputs.skipped[before:], "triggers", request.triggers
            )
        loose = [file for file in loose if os.path.realpath(file.path) not in given.files]
    else:
        _read_triggers(inputs, request, _take_loose(inputs, request, loose), deadline)
    _pass_over(inputs, loose, data.others + given.others)

    if inputs.trigger_files and inputs.images:
        inputs.notes += gravityspy.add_metadata(inputs.images, inputs.trigger_files)
    elif inputs.trigger_files:
        inputs.triggers = triggerset.gather(
            inputs.trigger_files, inputs.restriction, request.cuts, request.merge_window
        )
    if inputs.images and (flags or request.start is not None or request.end is not None):
        _restrict_images(inputs)
    return inputs


def _restrict_images(inputs: Inputs) -> None:
    allowed = {ifo: inputs.restriction.allowed(ifo) for ifo in {i.ifo for i in inputs.images}}
    kept = [i for i in inputs.images if contains(allowed[i.ifo], i.measures.get("time", -1))]
    if not kept:
        raise UserError("No image has a time, from its metadata table, among those asked for.")
    if left := len(inputs.images) - len(kept):
        inputs.notes.append(f"Glitches with no time among those asked for are left out: {left:,}.")
    inputs.images = kept


def nothing_usable(errors: Sequence[UnreadableError], what: str, paths: Sequence[str]) -> UserError:
    if not errors:
        return UserError(f"Found no {what} in {', '.join(paths[:5])}.")
    others = len(errors) - 1
    return UserError(f"{errors[0]}" + f" Nor can the other {others} be used." * bool(others))


def _read_data(
    inputs: Inputs, request: Request, files: Sequence[Listed], deadline: float
) -> list[Listed]:
    """Take the strain and the images, and return the files that may hold triggers."""
    pngs = [file.path for file in files if file.path.suffix.lower() == ".png"]
    images = list(gravityspy.inspect_pngs(pngs))
    loose = []
    for file in files:
        if file.path.suffix.lower() == ".png":
            continue
        if time.monotonic() > deadline:
            inputs.unseen += 1
            continue
        try:
            holds = _holds(file, request)
            if holds == "triggers":
                loose.append(file)
            elif holds == "hdf5" and (found := gravityspy.inspect_training_set(file.path)):
                images += found
            else:
                inputs.met_strain |= file.kind is not None
                strain = inspect_strain(file.path, request.channels, request.usual_channels)
                for part in strain:
                    request.check_strain(part)
                inputs.strain += strain
        except UnreadableError as error:
            inputs.skipped.append(error)
    inputs.skipped += [image for image in images if isinstance(image, UnreadableError)]
    glitches = [image for image in images if isinstance(image, ImageGlitch)]
    inputs.images = list({image.source_id: image for image in glitches}.values())
    if repeats := len(glitches) - len(inputs.images):
        inputs.notes.append(f"{repeats:,} of the glitches had images twice, and are taken once.")
    folders = {Path(image.paths[0]).parent for image in inputs.images if image.group is None}
    if len(folders) == 1 and folders <= set(map(Path, request.paths)):  # not sorted into classes
        inputs.images = [i if i.group else replace(i, label=None) for i in inputs.images]
    return loose


def _holds(file: Listed, request: Request) -> str:
    """Return "triggers", "strain" or, for what may be strain or images, "hdf5"."""
    with reading(file.path):
        if file.kind == "hdf5" or (file.kind is None and h5py.is_hdf5(file.path)):
            check_self_contained(file.path, request.folders)
            with h5py.File(file.path) as opened:
                table = trigger_dataset(opened)
                has_series = any("dx" in getattr(item, "attrs", ()) for item in opened.values())
            return "hdf5" if table is None or has_series else "triggers"
        if file.kind == "text":
            return "strain" if is_strain_text(file.path) else "triggers"
    return "triggers" if file.kind in ("triggers", "table", "segments") else "strain"


def _take_loose(inputs: Inputs, request: Request, loose: list[Listed]) -> list[Listed]:
    """Move out of `loose` the trigger files to read, although they were not given as such."""
    if inputs.strain:
        taken = [file for file in loose if file.named and request.run_channels is not None]
    else:
        # A table that lies beside strain which cannot be used is not what the user meant.
        broken = (error.path.lower().endswith(STRAIN_SUFFIXES) for error in inputs.skipped)
        tables = bool(inputs.images) or not (inputs.met_strain or any(broken))
        taken = [f for f in loose if f.named or tables or f.kind in ("hdf5", "triggers")]
    taken = [file for file in taken if file.kind != "segments"]
    paths = {file.path for file in taken}
    loose[:] = [file for file in loose if file.path not in paths]
    return taken


def _pass_over(inputs: Inputs, loose: Sequence[Listed], others: list[str]) -> None:
    for file in loose:
        if file.named or file.kind in ("hdf5", "triggers"):
            option = "--segments" if file.kind == "segments" else "--triggers or --segments"
            reason = f"holds no strain; give it with {option} to use it"
            inputs.skipped.append(UnreadableError(file.path, reason))
        else:
            others.append(file.path.name)
    if others:
        names = ", ".join(sorted(others)[:MOST_NAMED]).encode(errors="backslashreplace").decode()
        more = f" and {len(others) - MOST_NAMED:,} more" * (len(others) > MOST_NAMED)
        tables = any(not file.named and file.kind in ("table", "text") for file in loose)
        hint = " To take a table of triggers, give it with --triggers." * tables
        inputs.notes.append(f"Passed over: {names}{more}.{hint}")


def _read_triggers(
    inputs: Inputs, request: Request, files: Sequence[Listed], deadline: float
) -> None:
    always = np.array([[0, np.inf]])
    strain = covered(inputs.strain) or dict.fromkeys(request.run_channels or (), always)
    count = 0
    others = other_channels([file.path for file in files], request.channels, request.usual_channels)
    for listed in files:
        if listed.path in others:
            reason = f"has the triggers of another channel, {others[listed.path]}"
            inputs.skipped.append(UnreadableError(listed.path, reason))
            continue
        if time.monotonic() > deadline:
            inputs.unseen += 1
            continue
        try:
            check_self_contained(listed.path, request.folders)
            file = read_triggers(listed.path)
            if not inputs.images:
                triggerset.name_detectors(file, request.detector, strain)
            elif "source_id" not in file.rows:
                raise UnreadableError(file.path, "has no column 'gravityspy_id' to match images by")
        except UnreadableError as error:
            inputs.skipped.append(error)
            continue
        if file.tiles:  # now, so that only one file's tiles are in memory at a time
            file.rows = triggerset.cluster(file.rows, request.merge_window)
        triggerset.check_count(count := count + len(file.rows))
        inputs.trigger_files.append(file)
        inputs.notes += file.notes
