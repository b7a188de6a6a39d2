"""Omicron's folders hold the triggers of many channels, and each file's name says which."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from glitchscope.errors import UserError
from glitchscope.files.headings import simplified
from glitchscope_worker.readers.detectors import is_strain


def omicron_channel(path: Path) -> str | None:
    """Return the channel in a name like `K1-DAC_STRAIN_C20_OMICRON-1270281618-60.root`."""
    name = re.match(r"(\w\w)-(.+)_OMICRON-\d+-\d+\.", path.name, re.IGNORECASE)
    return f"{name[1]}:{name[2]}" if name else None


def other_channels(
    paths: Sequence[Path], wanted: Sequence[str], usual: Sequence[str]
) -> dict[Path, str]:
    """Return the files to leave out, with their channels.

    Of each detector, keep the `wanted` channel, or else the run's `usual` one, or else the
    strain's. A new run also takes a lone channel of any other kind.
    """
    channels = {path: name for path in paths if (name := omicron_channel(path))}
    by_detector = defaultdict(set)
    for name in channels.values():
        by_detector[name[:2]].add(name)
    kept: set[str] = set()
    for names in by_detector.values():
        chosen = _among(names, wanted) or _among(names, usual) or set(filter(is_strain, names))
        if not chosen and not usual and len(names) > 1:
            listing = ", ".join(sorted(names)[:12]) + ", ..." * (len(names) > 12)
            raise UserError(
                f"The triggers are of several channels; choose with --channel: {listing}."
            )
        kept |= chosen if chosen or usual else names
    return {path: name for path, name in channels.items() if name not in kept}


def _among(names: set[str], channels: Sequence[str]) -> set[str]:
    return {name for name in names if simplified(name) in map(simplified, channels)}
