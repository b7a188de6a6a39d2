"""Flags in the three formats that gwpy and the segment database read."""

import json
from itertools import count
from xml.sax.saxutils import escape

import numpy as np

from glitchscope.export.flags import MICRO, Flag
from glitchscope.export.options import ENDINGS, SegmentFormat
from glitchscope.export.templating import render
from glitchscope.files.intervals import Intervals


def flag_files(flags: list[Flag], file_format: SegmentFormat) -> dict[str, bytes]:
    """Return one LIGO_LW file or, since the other formats hold one flag, a file for each."""
    ending = ENDINGS[file_format][0]
    if file_format == "ligolw":
        return {f"segments{ending}": ligolw(flags)}
    write = _segwizard if file_format == "segwizard" else _dqsegdb
    return {"-".join(flag.name.split(":")[:2]) + ending: write(flag).encode() for flag in flags}


def ligolw(flags: list[Flag]) -> bytes:
    """gwpy writes the same tables, but takes 2 s to load and 25 s over a million segments."""
    definers = []
    for key, flag in enumerate(flags):
        ifo, name, version = flag.name.split(":")
        # XML cannot hold every character that a family's name can.
        comment = "".join(filter(str.isprintable, flag.description))
        quoted = comment.replace("\\", "\\\\").replace('"', '\\"')
        definers.append(escape(f',{key},"{ifo}","{name}",{version},"{quoted}"'))

    def rows(lists: list[Intervals]) -> list[str]:
        ids = count()
        return [
            f",{key},{next(ids)},{start // MICRO},{start % MICRO * 1000},"
            f"{end // MICRO},{end % MICRO * 1000}"
            for key, segments in enumerate(lists)
            for start, end in _microseconds(segments)
        ]

    known, active = rows([flag.known for flag in flags]), rows([flag.active for flag in flags])
    return render("segments.xml", definers=definers, known=known, active=active)


def _segwizard(flag: Flag) -> str:
    """gwpy knows the format by its first line, and checks each duration to the nanosecond."""
    lines = ["# seg\tstart\tstop\tduration", f"# {flag.name}", f"# {flag.description}"]
    lines += [
        f"# known\t{_decimal(start)}\t{_decimal(end)}" for start, end in _microseconds(flag.known)
    ]
    for index, (start, end) in enumerate(_microseconds(flag.active)):
        lines.append(f"{index}\t{_decimal(start)}\t{_decimal(end)}\t{_decimal(end - start)}")
    return "\n".join(lines) + "\n"


def _dqsegdb(flag: Flag) -> str:
    ifo, name, version = flag.name.split(":")
    metadata = {
        "flag_description": flag.description,
        "active_indicates_ifo_badness": True,
    }
    times = {"known": flag.known.round(6).tolist(), "active": flag.active.round(6).tolist()}
    identity = {"ifo": ifo, "name": name, "version": int(version)}
    return json.dumps({**identity, "metadata": metadata, **times}) + "\n"


def _microseconds(segments: Intervals) -> list[list[int]]:
    """Whole numbers subtract exactly, and a GPS time in float64 holds no more than these."""
    whole: list[list[int]] = np.round(segments * MICRO).astype(np.int64).tolist()
    return whole


def _decimal(microseconds: int) -> str:
    return f"{microseconds // MICRO}.{microseconds % MICRO:06d}".rstrip("0").rstrip(".")
