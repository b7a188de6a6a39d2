"""`glitchscope runs`."""

import time

from rich import box
from rich.console import Console
from rich.filesize import decimal
from rich.table import Table
from sqlalchemy import func, select

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import current_run, find_run, make_current, revise
from glitchscope.catalog.tables import Dataset, Run
from glitchscope.cli.services import read_settings
from glitchscope.runs.deleting import delete_run


def manage_runs(use: int | None, delete: int | None) -> None:
    catalog = open_catalog(read_settings())
    console = Console(markup=False, highlight=False)
    if use:
        with catalog.session.begin() as session:
            revise(session)
            make_current(session, find_run(session, use))
    if delete:
        console.print(f"Deleted run {delete}, which freed {decimal(delete_run(catalog, delete))}.")
    table = Table(
        "Run", "Finished (UTC)", "Glitches", "Recipe", "From run", "", box=box.SIMPLE_HEAD
    )
    with catalog.session() as session:
        kept = select(Run).where(Run.deleted.is_(None))
        for run in session.scalars(kept.order_by(Run.id)).all():
            size = session.scalar(select(func.sum(Dataset.size)).where(in_run(Dataset.id, run)))
            table.add_row(
                str(run.id),
                time.strftime("%Y-%m-%d %H:%M", time.gmtime(run.completed))
                if run.completed
                else "unfinished",
                f"{size or 0:,}",
                run.parameters["recipe"] if run.model_id else "no map",
                str(run.parent_id or ""),
                "current" * (run is current_run(session)),
            )
    console.print(
        table if table.rows else "There is no run yet. Make one with `glitchscope run PATH`."
    )
