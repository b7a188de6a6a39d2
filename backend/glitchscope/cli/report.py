"""What an import took and skipped, for the terminal."""

from rich.console import Console

from glitchscope.catalog.tables import Job
from glitchscope.jobs.report import Download, IntakeReport

MOST_SKIPPED = 20


def print_report(report: IntakeReport, update: Job | None = None) -> None:
    """Print a preview, or what an `update` did."""
    lines = [download_line(report.download)] if report.download and not update else []
    lines += [
        f"Strain: {duration(s.seconds)} of {s.channel} at {s.rate} Hz, from GPS {s.start:.15g} to "
        f"{s.end:.15g}, in {counted(s.files, 'file')}{', simulated' * report.simulated}."
        for s in report.strain
    ]
    if report.images:
        classes = counted(len(report.classes), "class", "classes")
        lines.append(f"Gravity Spy images: {glitches(report.images)} in {classes}.")
    lines += report_lines(report, f"/api/v1/jobs/{update.id}" if update else None)
    if report.outcome == "nothing new":
        lines.append("Nothing new: the current run already has all of this data.")
    elif report.outcome == "reused":
        lines.append("This data has been through these settings before, and is reused.")
    elif update:
        gained = f"Run {update.run_id} gained {glitches(report.glitches or 0)}"
        if report.placed:
            unfamiliar = f"{report.unfamiliar or 0:,} of those unfamiliar"
            gained += f": {report.placed:,} placed in its map, and {unfamiliar}"
        lines.append(f"{gained}.")
    for line in lines:
        Console(markup=False, highlight=False, emoji=False).print(line, soft_wrap=True)


def report_lines(report: IntakeReport, where_listed: str | None) -> list[str]:
    lines = [
        f"Triggers: {counted(taken.rows, 'row')} in "
        f"{counted(taken.files, taken.format + ' file')}, with {', '.join(taken.columns)}."
        for taken in report.trigger_files
    ]
    if report.triggers:
        lines.append(
            f"Taken: {counted(report.triggers, 'trigger')}, from GPS {report.first_trigger:.3f} to "
            f"{report.last_trigger:.3f}."
        )
    lines += [
        f"Left out: {rows.count:,} ({rows.reason})." for rows in report.dropped[:MOST_SKIPPED]
    ]
    if report.segments is not None:
        covered = duration(report.segment_seconds or 0)
        lines.append(f"Restricted to {counted(report.segments, 'segment')}, {covered} in all.")
    lines += [f"No scan: {glitches(g.count)} ({g.reason})." for g in report.without_scans]
    shown = report.skipped[:MOST_SKIPPED] if where_listed else report.skipped
    lines += [f"Skipped: {file.path} {file.reason}." for file in shown]
    if more := len(report.skipped) - len(shown):
        lines.append(f"Skipped {more:,} more; --dry-run and {where_listed} list them.")
    return lines + report.notes


def download_line(download: Download) -> str:
    about = "about " * download.estimated
    whole, left = about + _size(download.bytes), about + _size(download.bytes_left)
    return (
        f"Open data: {counted(download.files, 'file')} of {download.ifo} at {download.rate} Hz, "
        f"{whole}, of which {left} is to download."
    )


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def glitches(count: int) -> str:
    return counted(count, "glitch", "glitches")


def duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds >= 7200 else f"{seconds:.4g} s"


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
