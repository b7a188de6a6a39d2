"""Say what a job takes and what it leaves."""

from collections import Counter, defaultdict
from pathlib import Path

from glitchscope.files.intervals import seconds
from glitchscope.jobs.report import (
    Count,
    Download,
    IntakeReport,
    SkippedFile,
    StrainTaken,
    TriggersTaken,
)
from glitchscope_worker.planning.work import Work
from glitchscope_worker.readers.inputs import Inputs, covered
from glitchscope_worker.readers.omicron import omicron_channel
from glitchscope_worker.readers.strain import StrainFile, is_simulated, sounds_simulated
from glitchscope_worker.readers.triggers import TriggerFile

MOST_NOTES = 20


def no_strain(ifo: str) -> str:
    return f"there is no {ifo} strain at its time"


def describe(inputs: Inputs, work: Work, download: Download | None = None) -> IntakeReport:
    files = {*work.sources, *(file for piece in work.pieces for file in piece.stretch.files)}
    notes = inputs.notes[:MOST_NOTES]
    if len(inputs.notes) > MOST_NOTES:
        notes.append(f"There are {len(inputs.notes) - MOST_NOTES:,} more notes like these.")
    report = IntakeReport(
        strain=_strain(work.sources),
        trigger_files=_trigger_files(inputs.trigger_files),
        images=len(inputs.images),
        classes=dict(sorted(Counter(i.label for i in inputs.images if i.label).items())),
        download=download,
        simulated=any(map(is_simulated, files))
        or any(sounds_simulated(omicron_channel(f.path) or "") for f in inputs.trigger_files),
        skipped=[SkippedFile(path=error.path, reason=error.reason) for error in inputs.skipped],
        notes=notes,
        outcome="nothing new" if work.is_empty() and not inputs.images else "new",
        without_scans=[
            Count(count=len(rows), reason=no_strain(ifo)) for ifo, rows in work.unscanned.items()
        ],
    )
    if triggers := inputs.triggers:
        report.triggers = len(triggers.rows)
        report.dropped = [Count(count=n, reason=why) for why, n in triggers.dropped.items()]
        if report.triggers:
            report.first_trigger, report.last_trigger = triggers.rows["time"].agg(["min", "max"])
    if inputs.restriction.flags:
        segments = inputs.restriction.allowed(None)
        report.segments, report.segment_seconds = len(segments), seconds(segments)
    return report


def _strain(files: list[StrainFile]) -> list[StrainTaken]:
    alike = defaultdict(list)
    for file in files:
        alike[file.ifo, file.channel, file.rate].append(file)
    return [
        StrainTaken(
            ifo=ifo,
            channel=channel,
            rate=rate,
            files=len({Path(file.path) for file in group}),
            start=(spans := covered(group)[ifo])[0, 0],
            end=spans[-1, 1],
            seconds=seconds(spans),
        )
        for (ifo, channel, rate), group in sorted(alike.items())
    ]


def _trigger_files(files: list[TriggerFile]) -> list[TriggersTaken]:
    alike = defaultdict(list)
    for file in files:
        alike[file.format].append(file)
    return [
        TriggersTaken(
            format=form,
            files=len(group),
            rows=sum(file.count for file in group),
            columns=list(dict.fromkeys(name for file in group for name in file.columns)),
        )
        for form, group in sorted(alike.items())
    ]
