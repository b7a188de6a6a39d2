"""Labels and hveto's results, coming back."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, File, Query, UploadFile

from glitchscope.api.dependencies import CatalogDep, SessionDep
from glitchscope.api.identity import UserDep
from glitchscope.catalog.database import Catalog
from glitchscope.export.outcomes import HvetoImport, LabelImport
from glitchscope.export.witnesses import import_rounds
from glitchscope.files.errors import UnreadableError
from glitchscope.files.folders import NOWHERE

router = APIRouter(prefix="/imports", tags=["exports"])

DryRun = Annotated[bool, Query(description="Report what would happen, and change nothing.")]


@router.post("/labels")
def import_labels(
    session: SessionDep,
    catalog: CatalogDep,
    user: UserDep,
    file: Annotated[UploadFile, File(description="CSV, TSV, Parquet, or an HDF5 export.")],
    overwrite: Annotated[bool, Query(description="Replace labels that differ.")] = False,
    dry_run: DryRun = False,
    author: Annotated[str | None, Query(max_length=100, pattern=r"^[^\x00]*$")] = None,
) -> LabelImport:
    """Label glitches from a table's `label` column, as one event that can be undone.

    Rows are matched by `source_id`, or else by `ifo` and `time`, so the table may come from
    another installation. The same file again changes nothing.
    """
    from glitchscope.export import label_import
    from glitchscope.files.hdf5 import check_self_contained

    with _saved(catalog, [file]) as ((name, path),):
        try:
            check_self_contained(path, NOWHERE)
            rows = label_import.read_labels(path)
        except UnreadableError as error:
            raise UnreadableError(name, error.reason) from error
    result = label_import.import_labels(
        session, rows, name, user.author(author), overwrite, dry_run
    )
    if result.event:
        session.commit()
    return result


@router.post("/hveto")
def import_hveto(
    session: SessionDep,
    catalog: CatalogDep,
    files: Annotated[
        list[UploadFile],
        File(
            description="A zip of hveto's output folder, or its `summary-stats.json` (or `.txt`) "
            "and `segments/*-HVETO_VETO_SEGS_ROUND_*.txt`. Other files are ignored."
        ),
    ],
    overwrite: Annotated[
        bool, Query(description="Replace the witnesses of earlier imports where they differ.")
    ] = False,
    dry_run: DryRun = False,
) -> HvetoImport:
    """Give each glitch in hveto's vetoed segments the channel that won the earliest such round."""
    from glitchscope.export.hveto_results import read_results

    with _saved(catalog, files) as inputs:
        rounds, skipped = read_results(inputs, NOWHERE)
    result = import_rounds(session, rounds, skipped, overwrite)
    if result.added and not dry_run:
        session.commit()
    return result


@contextmanager
def _saved(catalog: Catalog, uploads: Sequence[UploadFile]) -> Iterator[list[tuple[str, Path]]]:
    """Yield each upload's name and a path to read it at. The name never reaches the disk."""
    with TemporaryDirectory(prefix=".import-", dir=catalog.home) as folder:
        saved = []
        for index, upload in enumerate(uploads):
            path = Path(folder) / str(index)
            with path.open("wb") as copy:
                shutil.copyfileobj(upload.file, copy)
            saved.append((upload.filename or "the upload", path))
        yield saved
