"""Divide a job's inputs into stretches to search, triggers to draw, and triggers with no strain."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from glitchscope.catalog.identity import match
from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError
from glitchscope.files.headings import simplified
from glitchscope.files.intervals import Intervals, contains, difference, intersection, union
from glitchscope_worker.planning.known import Known
from glitchscope_worker.readers.detectors import UNKNOWN_DETECTOR
from glitchscope_worker.readers.inputs import Inputs, Request, covered, nothing_usable
from glitchscope_worker.readers.omicron import omicron_channel
from glitchscope_worker.readers.strain import STRAIN_SUFFIXES, StrainFile, is_channel
from glitchscope_worker.readers.timeline import Stretch, plan_stretches
from glitchscope_worker.readers.triggerset import TriggerSet
from glitchscope_worker.science.strain.series import EDGE_REASON, SHORT_REASON, SHORTEST_SECONDS

OUTSIDE = "outside the segments"
NOT_SEARCHED = "outside the livetime of the triggers"


@dataclass
class Piece:
    """A shard of strain. `segments`, if there are any, are the only strain that it may search."""

    stretch: Stretch
    search: bool
    segments: Intervals | None = None
    triggers: pd.DataFrame | None = None


@dataclass
class Work:
    sources: list[StrainFile] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    unscanned: dict[str, pd.DataFrame] = field(default_factory=dict)  # by detector
    segments: list[tuple[str, str | None, Intervals]] = field(default_factory=list)

    def is_empty(self) -> bool:
        times = any(len(spans) for _, reason, spans in self.segments if reason != OUTSIDE)
        return not (self.pieces or self.unscanned or times)


def check_usable(inputs: Inputs, request: Request) -> None:
    """Raise a `UserError` if the inputs hold nothing to analyse, or cannot be told apart."""
    if not (inputs.strain or inputs.images or inputs.triggers):
        kinds = f"{', '.join(STRAIN_SUFFIXES)}, triggers or Gravity Spy images"
        raise nothing_usable(inputs.skipped, kinds, request.paths or ["the open data"])
    if inputs.images and request.run_channels is not None:
        raise UserError("Gravity Spy images cannot join a run. Give them to `glitchscope run`.")
    unnamed = [file for file in inputs.strain if UNKNOWN_DETECTOR == file.ifo != file.channel[:2]]
    for first, second in pairwise(sorted(unnamed, key=lambda file: file.start)):
        if second.start < first.end - 1e-6:
            raise UserError(
                f"{first.path} and {second.path} overlap, and may be of different detectors. "
                "Put the detector, such as K1, in each file's name."
            )
    of_triggers = {simplified(omicron_channel(file.path) or "") for file in inputs.trigger_files}
    for wanted in request.channels:
        found = any(is_channel(wanted, file.channel) for file in inputs.strain)
        if not found and simplified(wanted) not in of_triggers:
            raise UserError(f"None of the files has the channel {wanted}.")


def divide(inputs: Inputs, known: Mapping[str, Known] | None = None) -> Work:
    """Plan a run or, given what is `known`, an update. What it leaves is noted in `inputs`."""
    work, rows = Work(), inputs.triggers.rows if inputs.triggers else None
    livetime = inputs.triggers.livetime if inputs.triggers else {}
    detectors = {
        *covered(inputs.strain),
        *livetime,
        *([] if rows is None else rows["ifo"].unique()),
    }
    for ifo in sorted(detectors):
        _divide(work, inputs, ifo, (known or {}).get(ifo, Known()))
    if known is None and not inputs.images:
        _check_enough(inputs, work)
    return work


def _divide(work: Work, inputs: Inputs, ifo: str, known: Known) -> None:
    given = _used(inputs, ifo)
    new = [file for file in given if not known.is_unchanged(file)]
    changed = {file.path for file in new}
    files = new + [file for file in known.present() if file.path not in changed]
    span, allowed = _span(given), inputs.restriction.allowed(ifo)
    live = inputs.triggers.livetime.get(ifo, union([])) if inputs.triggers else union([])

    searches, before = [], len(work.pieces)
    if inputs.search:
        wanted = intersection(_to_search(span, _span(new), known), inputs.restriction.period)
        segments = inputs.restriction.segments(ifo)
        for stretch in plan_stretches(files, {ifo: wanted}):
            own = np.array([[stretch.start, stretch.end]])
            if len(intersection(own, allowed)):
                reach = np.array([[stretch.files[0].start, max(f.end for f in stretch.files)]])
                near = None if segments is None else intersection(segments, reach)
                searches.append(Piece(stretch, True, near))
            else:
                work.segments.append((ifo, OUTSIDE, own))
        work.pieces += searches
    else:
        unsearched = difference(intersection(_span(new), allowed), live)
        work.segments.append((ifo, NOT_SEARCHED, unsearched))
    searched = union([(piece.stretch.start, piece.stretch.end) for piece in searches])
    work.segments.append((ifo, None, difference(difference(live, known.having(None)), searched)))

    # New strain also gives context to what was at an edge, or in too short a stretch, before it.
    hopeful = intersection(_around(_span(new)), intersection(_span(files), allowed))
    if (rows := _triggers(inputs, ifo, known, hopeful)) is not None:
        others = plan_stretches(files, {ifo: difference(_span(files), searched)})
        scans = [Piece(stretch, False) for stretch in others]
        left = _share_out(rows, searches + scans)
        work.pieces += [piece for piece in scans if piece.triggers is not None]
        if len(left):
            work.unscanned[ifo] = left
    if len(work.pieces) > before or not inputs.search:
        work.sources += new


def _span(files: list[StrainFile]) -> Intervals:
    return union([(file.start, file.end) for file in files])


def _around(spans: Intervals) -> Intervals:
    return union(spans + np.array([-1, 1]) * SHORTEST_SECONDS)


def _used(inputs: Inputs, ifo: str) -> list[StrainFile]:
    """Return a detector's files, but for those outside the period or covered by a better one."""
    files = [file for file in inputs.strain if file.ifo == ifo]
    (start, end), outside = inputs.restriction.period[0], 0
    used = {
        file
        for stretch in plan_stretches(files, {ifo: inputs.restriction.period})
        for file in stretch.files
    }
    for file in files:
        if file not in used and (file.end <= start or file.start >= end):
            outside += 1
        elif file not in used:
            reason = f"is not used, since another file has {ifo} at the same time"
            inputs.skipped.append(UnreadableError(file.path, reason))
    if outside:
        inputs.notes.append(f"Files of {ifo} that are outside the times asked for: {outside:,}.")
    return [file for file in files if file in used]


def _to_search(given: Intervals, new: Intervals, known: Known) -> Intervals:
    """Return the time that the run has not searched, and the edges that it now has context for."""
    done = intersection(known.having(None), _span(list(known.files)))
    edges, skipped = known.having(EDGE_REASON, SHORT_REASON), known.having(OUTSIDE, NOT_SEARCHED)
    # A gap stays a gap in a file that has not changed, but another file may fill it.
    told = known.having(*known.segments.keys() - {None})
    untold = union(np.r_[difference(given, told), intersection(given, skipped), new])
    novel = difference(difference(untold, done), edges)
    seams = difference(_around(novel), difference(told, edges))
    return difference(union(np.r_[novel, seams]), done)


def _triggers(inputs: Inputs, ifo: str, known: Known, hopeful: Intervals) -> pd.DataFrame | None:
    """Return the new triggers, and those of the run with no scan that are at a `hopeful` time."""
    rows = _new_triggers(inputs.triggers, ifo, known) if inputs.triggers else None
    if known.unscanned is not None:
        waiting = known.unscanned[contains(hopeful, known.unscanned["time"])]
        if len(waiting):
            note = f"Glitches of {ifo} that had no scan, and are looked for in the new strain"
            inputs.notes.append(f"{note}: {len(waiting):,}.")
            return pd.concat([rows, waiting]).sort_values("time", kind="stable")
    return rows


def _new_triggers(triggers: TriggerSet, ifo: str, known: Known) -> pd.DataFrame:
    rows = triggers.rows
    if len(known.times):
        ours = np.flatnonzero(rows["ifo"] == ifo)
        times, starts, ends = (rows[name].to_numpy()[ours] for name in ("time", "start", "end"))
        had = ours[match(times, starts, ends, known.times)[0]]
        triggers.drop(np.isin(np.arange(len(rows)), had), "already in the run")
        rows = triggers.rows
    return rows if (rows["ifo"] == ifo).all() else rows[rows["ifo"] == ifo]


def _share_out(rows: pd.DataFrame, pieces: list[Piece]) -> pd.DataFrame:
    """Give each piece the triggers in its time, and return the rest."""
    times, left = rows["time"].to_numpy(), np.ones(len(rows), bool)
    for piece in pieces:
        first, last = np.searchsorted(times, [piece.stretch.start, piece.stretch.end])
        if last > first:
            piece.triggers, left[first:last] = rows.iloc[first:last], False
            if not piece.search:  # so that no more strain is read than they need
                start, end = float(times[first]), float(times[last - 1]) + 1e-3
                piece.stretch = replace(piece.stretch, start=start, end=end)
    return rows if left.all() else rows[left]


def _check_enough(inputs: Inputs, work: Work) -> None:
    if inputs.triggers:
        analysed = any(len(spans) for _, reason, spans in work.segments if reason is None)
        if not len(inputs.triggers.rows) and (inputs.triggers.dropped or not analysed):
            causes = "; ".join(f"{n:,} {why}" for why, n in inputs.triggers.dropped.items())
            path = inputs.trigger_files[0].path
            raise UserError(
                f"No triggers are left: {causes}." if causes else f"{path} has no triggers."
            )
        return
    if not work.pieces:
        start, end = min(f.start for f in inputs.strain), max(f.end for f in inputs.strain)
        raise UserError(
            f"The strain, from GPS {start:.15g} to {end:.15g}, is all outside the times asked for."
        )

    def seconds(piece: Piece) -> float:
        return max(file.end for file in piece.stretch.files) - piece.stretch.origin

    longest = max(work.pieces, key=seconds)
    if seconds(longest) < SHORTEST_SECONDS - 1e-6:
        raise UserError(
            f"{longest.stretch.files[0].path} has only {seconds(longest):g} s of strain in a row; "
            f"the search needs {SHORTEST_SECONDS} s."
        )
