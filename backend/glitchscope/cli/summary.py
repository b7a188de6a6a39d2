"""What a run found, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.coverage import seconds_by_reason, spans
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Dataset, Run, Trigger
from glitchscope.cli.report import duration, glitches, report_lines
from glitchscope.jobs.report import IntakeReport, SkippedFile
from glitchscope.runs.cut import Range
from glitchscope.runs.scores import Agreement, agreement
from glitchscope.runs.views import RunView, RunViews

LOUDEST = 10


def print_summary(catalog: Catalog, run_id: int | None, report: IntakeReport | None = None) -> None:
    """`report` is of the job that took in the run's data."""
    console = Console(markup=False, highlight=False, emoji=False)

    def say(text: str) -> None:
        console.print(text, soft_wrap=True)

    with catalog.session() as session:
        run = find_run(session, run_id)
        for line in _overview(session, run, report or IntakeReport()):
            say(line)
        if run.note:
            if (loudest := _loudest(session, run)).row_count:
                console.print(loudest)
            say(run.note)
        else:
            view = RunViews(catalog).view(session, run)
            console.print(_clusters(view))
            say(f"Outliers, which fit in no cluster: {(view.cut.cluster < 0).sum():,}")
            if scores := agreement(view.cut.points.reference_label, view.cut.cluster):
                console.print(_confusion(scores))
                say(f"ARI {scores.ari:.3f}, NMI {scores.nmi:.3f}, macro-F1 {scores.macro_f1:.3f}")
    say("See them with `glitchscope serve`, or save them with `glitchscope export -o FILE.csv`.")


def _overview(session: Session, run: Run, report: IntakeReport) -> list[str]:
    dataset = run.dataset
    segments = spans(session, run)
    seconds = seconds_by_reason(segments)
    analysed = duration(seconds.pop(None, 0))
    detectors = ", ".join(sorted({span.ifo for span in segments}))
    simulated = "simulated " if dataset.simulated else ""
    source = f"in {analysed} of {simulated}strain ({detectors})"
    if dataset.kind == "images":
        source = "in Gravity Spy images"
    elif (dataset.report or {}).get("triggers") is not None:
        livetime = f"with {analysed} of livetime ({detectors})"
        known = any(span.reason is None for span in segments)
        source = f"from {simulated}trigger files, {livetime if known else 'which give no livetime'}"
    size = session.scalar(select(func.sum(Dataset.size)).where(in_run(Dataset.id, run)))
    lines = [f"Run {run.id}: {glitches(size or 0)} {source}."]
    if seconds:
        lost = "; ".join(f"{duration(time)} {reason}" for reason, time in seconds.items())
        lines.append(f"Not analysed: {lost}.")
    # A run that is reused has met faults that reading the headers again does not show.
    named = {file.path for file in report.skipped}
    skipped = [SkippedFile(**file) for file in dataset.skipped if file["path"] not in named]
    report = report.model_copy(update={"skipped": report.skipped + skipped})
    return lines + report_lines(report, f"/api/v1/runs/{run.id}")


def _loudest(session: Session, run: Run) -> Table:
    table = _table("Loudest glitches", "Detector", "GPS time", "Frequency (Hz)", "Q", "SNR")
    query = select(Trigger).where(Trigger.dataset_id == run.dataset_id, Trigger.snr.is_not(None))
    for t in session.scalars(query.order_by(Trigger.snr.desc()).limit(LOUDEST)):
        measures = ("" if value is None else f"{value:.1f}" for value in (t.frequency, t.q, t.snr))
        table.add_row(t.ifo, f"{t.time:.3f}", *measures)
    return table


def _clusters(view: RunView) -> Table:
    title = "Clusters, with the 5th to 95th percentiles"
    table = _table(title, "Cluster", "Glitches", "Hz", "Seconds", "SNR", "Stability")
    for key, naming in view.names.items():
        summary = view.cut.summaries[key]
        ranges = map(_range, (summary.frequency, summary.duration, summary.snr))
        table.add_row(
            f"{key} {naming.name or ''}".strip(),
            f"{summary.size:,}",
            *ranges,
            f"{summary.stability:.2f}",
        )
    return table


def _confusion(scores: Agreement) -> Table:
    table = _table("Reference classes", "Class", "F1", "Glitches by cluster")
    for name, f1, counts in zip(scores.classes, scores.f1, scores.counts, strict=True):
        cells = sorted(zip(counts, scores.clusters, strict=True), key=lambda cell: -cell[0])
        places = (f"{n} {f'in {key}' if key else 'outlying'}" for n, key in cells if n)
        table.add_row(name, f"{f1:.2f}", ", ".join(places))
    return table


def _table(title: str, *headers: str) -> Table:
    table = Table(*headers, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for column in table.columns[1:]:
        column.justify = "right"
    return table


def _range(values: Range | None) -> str:
    def number(value: float) -> str:
        return f"{value:.0f}" if value >= 10 else f"{value:.2g}"

    return "" if values is None else f"{number(values.low)}-{number(values.high)}"
