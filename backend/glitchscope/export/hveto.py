"""A selection as hveto's primary channel, with all that its command needs to run on it."""

import io
import math
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Source
from glitchscope.export.flag_files import ligolw
from glitchscope.export.flags import Flag
from glitchscope.export.names import describe, tag
from glitchscope.export.templating import render
from glitchscope.export.timeline import Timeline, timelines
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews

# hveto drops a trigger whose SNR or frequency is NaN, and plots both on log axes.
STAND_IN = 1.0

# hveto keeps its primary channel from vetoing itself, but ours has another name than the strain.
# This list replaces hveto's own, so it repeats it.
_UNSAFE = (
    "CAL-CS_PROC_DARM_STRAIN_DBL_DQ",
    "CAL-DELTAL_EXTERNAL_DQ",
    "DER_DATA_H",
    "GDS-CALIB_STRAIN",
    "GDS-CALIB_STRAIN_CLEAN",
    "GDS-CALIB_STRAIN_NOLINES",
    "Hrec_hoft_16384Hz",
    "LDAS-STRAIN",
    "OAF-CAL_DARM_DQ",
    "OMC-DCPD_SUM_OUT_DQ",
    "h_16384Hz",
    "h_4096Hz",
)


@dataclass(frozen=True)
class Analysis:
    """One run of hveto, which takes one detector."""

    ifo: str
    start: int
    end: int
    channel: str
    flag: str
    trigger_file: str
    triggers: int
    stand_ins: int
    least_snr: int
    frequency_limit: int
    unsafe: list[str]
    known_assumed: bool


def make_bundle(
    session: Session, views: RunViews, selection: Selection
) -> tuple[dict[str, bytes], list[Analysis]]:
    """Return the bundle's files by name. None of them names a path outside it."""
    files: dict[str, bytes] = {}
    analyses = []
    for line in timelines(session, views, selection):
        table = _triggers(line)
        analysis = _plan(session, line, table, tag(selection))
        flag = Flag(analysis.flag, "Time that was analysed", line.known, line.known)
        files |= {
            analysis.trigger_file: _hdf5(table),
            f"{line.ifo}-primary.lcf": f"{analysis.trigger_file}\n".encode(),
            f"{line.ifo}-segments.xml": ligolw([flag]),
            f"{line.ifo}-hveto.ini": render("hveto.ini", a=analysis),
            f"{line.ifo}-run-hveto.sh": render("run-hveto.sh", a=analysis),
        }
        analyses.append(analysis)
    files["README.txt"] = render("hveto.txt", analyses=analyses, selection=describe(selection))
    return files, analyses


def _triggers(line: Timeline) -> np.ndarray:
    """hveto takes the first three columns as time, frequency and SNR, whatever their names."""
    columns = [("time", "f8"), ("frequency", "f8"), ("snr", "f8"), ("tstart", "f8"), ("tend", "f8")]
    table = line.chosen[["time", "frequency", "snr", "start", "end", "id"]]
    table = table.astype([*columns, ("id", "i8")])
    for name in ("frequency", "snr"):
        table[name] = np.nan_to_num(table[name], nan=STAND_IN)
    return table


def _plan(session: Session, line: Timeline, table: np.ndarray, name: str) -> Analysis:
    start, end = math.floor(line.known[0, 0]), math.ceil(line.known[-1, 1])
    strain = session.scalars(select(Source.channel).filter_by(ifo=line.ifo).distinct())
    unsafe = {f"{line.ifo}:{channel}" for channel in _UNSAFE} | {
        channel
        for channel in strain
        if channel.startswith(f"{line.ifo}:") and channel.isprintable()
    }
    return Analysis(
        ifo=line.ifo,
        start=start,
        end=end,
        channel=f"{line.ifo}:GLITCHSCOPE-{name}",
        flag=f"{line.ifo}:GLITCHSCOPE-ANALYSED:1",
        trigger_file=f"{line.ifo}-{name}_OMICRON-{start}-{end - start}.h5",
        triggers=len(table),
        stand_ins=int((np.isnan(line.chosen["snr"]) | np.isnan(line.chosen["frequency"])).sum()),
        least_snr=math.floor(table["snr"].min()),
        frequency_limit=max(8192, math.floor(table["frequency"].max()) + 1),
        unsafe=sorted(unsafe),
        known_assumed=line.assumed,
    )


def _hdf5(table: np.ndarray) -> bytes:
    import h5py

    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as hdf:
        hdf["triggers"] = table
    return buffer.getvalue()
