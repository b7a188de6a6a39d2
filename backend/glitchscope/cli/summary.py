"""What a run found, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.coverage import seconds_by_reason, spans
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Run, Trigger
from glitchscope.runs.cut import Range
from glitchscope.runs.scores import Agreement, agreement
from glitchscope.runs.views import RunView, RunViews

LOUDEST = 10
SKIPPED = 20


def print_summary(catalog: Catalog, run_id: int | None, skipped: dict[str, str]) -> None:
    """`skipped` holds the reason for each file passed over now, which a reused run never saw."""
    console = Console(markup=False, highlight=False, emoji=False)

    def say(text: str) -> None:
        console.print(text, soft_wrap=True)

    with catalog.session() as session:
        run = find_run(session, run_id)
        for line in _overview(session, run, skipped):
            say(line)
        if run.note:
            if run.dataset.size and run.dataset.kind == "strain":
                console.print(_loudest(session, run))
            say(run.note)
        else:
            view = RunViews(catalog).view(session, run)
            console.print(_clusters(view))
            say(f"Outliers, which fit in no cluster: {(view.cut.cluster < 0).sum():,}")
            if scores := agreement(view.cut.points.reference_label, view.cut.cluster):
                console.print(_confusion(scores))
                say(f"ARI {scores.ari:.3f}, NMI {scores.nmi:.3f}, macro-F1 {scores.macro_f1:.3f}")
    say("See them with `glitchscope serve`, or save them with `glitchscope export -o FILE.csv`.")


def _overview(session: Session, run: Run, skipped: dict[str, str]) -> list[str]:
    dataset = run.dataset
    segments = spans(session, run)
    seconds = seconds_by_reason(segments)
    source = "Gravity Spy images"
    if dataset.kind == "strain":
        detectors = ", ".join(sorted({span.ifo for span in segments}))
        simulated = "simulated " if dataset.simulated else ""
        source = f"{_duration(seconds.pop(None, 0))} of {simulated}strain ({detectors})"
    lines = [f"Run {run.id}: {dataset.size:,} glitch{'es' * (dataset.size != 1)} in {source}."]
    if seconds:
        lost = "; ".join(f"{_duration(time)} {reason}" for reason, time in seconds.items())
        lines.append(f"Not analysed: {lost}.")
    skipped = {file["path"]: file["reason"] for file in dataset.skipped} | skipped
    lines += [f"Skipped: {path} {reason}." for path, reason in list(skipped.items())[:SKIPPED]]
    if len(skipped) > SKIPPED:
        lines.append(f"Skipped {len(skipped) - SKIPPED} more; /api/v1/runs/{run.id} lists them.")
    return lines


def _loudest(session: Session, run: Run) -> Table:
    table = _table("Loudest glitches", "Detector", "GPS time", "Frequency (Hz)", "Q", "SNR")
    query = select(Trigger).filter_by(dataset_id=run.dataset_id).order_by(Trigger.snr.desc())
    for t in session.scalars(query.limit(LOUDEST)):
        table.add_row(t.ifo, f"{t.time:.3f}", f"{t.frequency:.1f}", f"{t.q:.1f}", f"{t.snr:.1f}")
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


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds >= 7200 else f"{seconds:.4g} s"
