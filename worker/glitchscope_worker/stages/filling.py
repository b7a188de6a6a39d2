"""Fill one shard: search its strain, draw the triggers that it was given, or read its images."""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import numpy as np
import torch

from glitchscope.catalog.identity import match
from glitchscope.catalog.tables import Dataset, Json, Shard
from glitchscope.files.errors import UnreadableError
from glitchscope.files.intervals import Intervals, contains, difference, intersection, union
from glitchscope.parameters.data import SurveyParameters
from glitchscope.scanformat import SCAN_SIZE, VIEW_SIZE
from glitchscope_worker.planning.work import OUTSIDE
from glitchscope_worker.readers.gravityspy import ImageGlitch
from glitchscope_worker.readers.injections import injection_times
from glitchscope_worker.readers.strain import StrainFile
from glitchscope_worker.readers.timeline import Stretch
from glitchscope_worker.scanfiles import ScanWriter
from glitchscope_worker.science.images import resample
from glitchscope_worker.science.strain.scans import Layout, draw_scans
from glitchscope_worker.science.strain.search import Search
from glitchscope_worker.science.strain.series import (
    EDGE_SECONDS,
    SHORTEST_SECONDS,
    Series,
    split_valid,
)
from glitchscope_worker.science.strain.survey import survey


@dataclass
class Found:
    """`triggers` are in the order of their scans."""

    triggers: list[Json] = field(default_factory=list)
    unscanned: list[Json] = field(default_factory=list)
    segments: list[Json] = field(default_factory=list)
    errors: list[UnreadableError] = field(default_factory=list)


def fill_from_images(shard: Shard, scans: ScanWriter) -> Found:
    found = Found()
    for glitch in (ImageGlitch(**image) for image in shard.plan["images"]):
        try:
            energy = torch.from_numpy(glitch.read())
        except UnreadableError as error:
            found.errors.append(error)
            continue
        image, view = (resample(energy, size).numpy() for size in (SCAN_SIZE, VIEW_SIZE))
        scans.add(image[None], view[None, None])
        names = {"ifo": glitch.ifo, "source_id": glitch.source_id, "reference_label": glitch.label}
        found.triggers.append(names | glitch.measures)
    return found


def fill_from_strain(
    shard: Shard, dataset: Dataset, scans: ScanWriter, device: torch.device
) -> Found:
    assert shard.start is not None
    assert shard.end is not None
    files = tuple(StrainFile(**file) for file in shard.plan["files"])
    stretch = Stretch(files, shard.plan["origin"], shard.start, shard.end)
    filler = _Filler(stretch, dataset, scans, device)
    if shard.plan.get("search", True):
        segments = shard.plan.get("segments")
        filler.search(None if segments is None else union(segments))
    if columns := shard.plan.get("triggers"):
        rows = zip(*columns.values(), strict=True)
        filler.draw([dict(zip(columns, row, strict=True)) for row in rows])
    found = filler.found
    if triggers := found.triggers + found.unscanned:
        injections = union(np.concatenate([injection_times(file) for file in files]))
        for trigger in triggers:
            trigger.update(ifo=shard.ifo, injection=bool(contains(injections, trigger["time"])))
    found.segments = [{"ifo": shard.ifo, **segment} for segment in found.segments]
    return found


class _Filler:
    def __init__(
        self, stretch: Stretch, dataset: Dataset, scans: ScanWriter, device: torch.device
    ) -> None:
        self.stretch, self.scans, self.device = stretch, scans, device
        p = SurveyParameters.among(dataset.parameters)
        self.wanted = Search(
            (p.q_min, p.q_max),
            (p.f_min, p.f_max),
            p.mismatch,
            p.snr_threshold,
            p.merge_window,
            p.group_fragments,
        )
        axis, common = (dataset.f_min, dataset.f_max), (dataset.f_min, dataset.f_common)
        self.layout = Layout((p.scan_q_min, p.scan_q_max), p.mismatch, axis, common)
        self.series, errors = stretch.read()
        self.found = Found(errors=errors)

    def search(self, segments: Intervals | None) -> None:
        start, end, origin = self.stretch.start, self.stretch.end, self.stretch.origin
        for series in self._within(segments):
            intervals, parts = survey(series, start, end, origin, self.wanted, self.device)
            self.found.segments += map(asdict, intervals)
            for part, triggers in parts:
                names = triggers.dtype.names or ()
                self._scan(part, [dict(zip(names, row, strict=True)) for row in triggers.tolist()])

    def draw(self, triggers: list[Json]) -> None:
        """Draw imported triggers, which are in time order, unless the search has found them."""
        triggers, parts = self._not_found(triggers), list(split_valid(self.series))
        starts = [part.start for part, _ in parts[1:]]
        owned: dict[int, list[Json]] = {}
        for trigger in triggers:
            owner = bisect(starts, trigger["time"])
            part, reason = parts[owner]
            if reason:
                trigger["no_scan"] = f"its strain has a gap: {reason}"
            elif part.duration < SHORTEST_SECONDS:
                trigger["no_scan"] = f"its strain is shorter than {SHORTEST_SECONDS} s"
            elif not part.start + EDGE_SECONDS <= trigger["time"] <= part.end - EDGE_SECONDS:
                trigger["no_scan"] = f"it is within {EDGE_SECONDS} s of the edge of the strain"
            if "no_scan" in trigger:
                self.found.unscanned.append(trigger)
            else:
                owned.setdefault(owner, []).append(trigger)
        for owner, group in owned.items():
            self._scan(parts[owner][0], group)

    def _not_found(self, triggers: list[Json]) -> list[Json]:
        """Leave out those that the search found, whose own triggers take their ids and classes."""
        ours = sorted(self.found.triggers, key=lambda trigger: trigger["time"])
        times, starts, ends = (
            np.array([t[name] for t in triggers], float) for name in ("time", "start", "end")
        )
        pairs = match(times, starts, ends, np.array([trigger["time"] for trigger in ours]))
        twice = dict(np.transpose(pairs).tolist())
        for theirs, own in twice.items():
            ours[own] |= {name: triggers[theirs][name] for name in ("source_id", "reference_label")}
        return [trigger for index, trigger in enumerate(triggers) if index not in twice]

    def _scan(self, part: Series, triggers: list[Json]) -> None:
        times, left = np.array([trigger["time"] for trigger in triggers]), iter(triggers)
        for scans in draw_scans(part, times, self.layout, self.device):
            self.scans.add(scans.images, scans.views)
            self.found.triggers += [next(left) | {"scan_q": float(q)} for q in scans.q]

    def _within(self, segments: Intervals | None) -> Iterator[Series]:
        """Yield the strain in each segment. What is outside could spoil the whitening."""
        series = self.series
        if segments is None:
            yield series
            return
        own = np.array([[self.stretch.start, self.stretch.end]])
        for start, end in difference(own, segments).tolist():
            self.found.segments.append({"start": start, "end": end, "reason": OUTSIDE})
        for start, end in intersection(segments, np.array([[series.start, series.end]])):
            first = math.ceil((start - series.start) * series.rate - 0.01)
            last = math.floor((end - series.start) * series.rate + 0.01)
            if last > first:
                yield series.cut(first, last)
