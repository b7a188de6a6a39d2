"""Files for other tools. Each takes a selection; an empty one is the whole catalog."""

from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from glitchscope.api.dependencies import CatalogDep, SessionDep, ViewsDep
from glitchscope.api.identity import needs
from glitchscope.catalog.database import Catalog
from glitchscope.export.flag_files import flag_files
from glitchscope.export.flags import make_flags
from glitchscope.export.hveto import make_bundle
from glitchscope.export.names import file_name
from glitchscope.export.options import ENDINGS, Padding, SegmentFormat, TableFormat
from glitchscope.export.outcomes import NOTICE, FlagSummary
from glitchscope.export.output import Files, write_zip
from glitchscope.export.tables import write_table
from glitchscope.runs.selection import Filters, Selection

router = APIRouter(prefix="/exports", tags=["exports"])

Chosen = Annotated[Selection, Body(default_factory=Selection)]
_MEDIA = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "parquet": "application/vnd.apache.parquet",
    "h5": "application/x-hdf5",
    "txt": "text/plain",
    "xml": "application/xml",
    "json": "application/json",
    "html": "text/html",
    "zip": "application/zip",
}


class TableOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: TableFormat = "csv"
    latents: bool = Field(
        False, description="Add `latent_0` and so on; in HDF5, a dataset named `latents`."
    )


class TableQuery(TableOptions, Filters):
    pass


class SegmentOptions(Padding):
    model_config = ConfigDict(extra="forbid")

    format: SegmentFormat = Field("ligolw", description="`dqsegdb` is that database's JSON.")


class SegmentPreview(BaseModel):
    notice: str = Field(description="Show this beside the figures. The files carry it too.")
    items: list[FlagSummary] = Field(description="One for each detector in the selection.")


def _answers(*endings: str) -> dict[str, Any]:
    binary = {"schema": {"type": "string", "format": "binary"}}
    answer = {
        "description": "A file, named in `Content-Disposition`.",
        "content": {_MEDIA[ending]: binary for ending in endings},
    }
    return {"response_class": Response, "responses": {200: answer}, **needs("viewer")}


@router.post("/table", **_answers("csv", "tsv", "parquet", "h5"))
def export_table(
    session: SessionDep,
    catalog: CatalogDep,
    views: ViewsDep,
    selection: Chosen,
    options: Annotated[TableOptions, Query()],
) -> Response:
    """The selected glitches in time order, with the fields that `/glitches` gives."""
    return _download(
        catalog,
        file_name(selection, "glitches", ENDINGS[options.format][0]),
        lambda file: write_table(
            file, session, views, selection, options.format, options.latents, catalog.home
        ),
    )


@router.get("/table", **_answers("csv", "tsv", "parquet", "h5"))
def get_table(
    session: SessionDep, catalog: CatalogDep, views: ViewsDep, query: Annotated[TableQuery, Query()]
) -> Response:
    """The same table with the filters in the URL, for `pandas.read_csv` or `curl`."""
    selection = Selection(**query.model_dump(include=set(Filters.model_fields)))
    return export_table(session, catalog, views, selection, query)


@router.post("/hveto", **_answers("zip"))
def export_hveto(
    session: SessionDep, catalog: CatalogDep, views: ViewsDep, selection: Chosen
) -> Response:
    """A zip with the selection as hveto's primary triggers, and all else that hveto needs.

    Its README says how to run it. The answer is 409 if no selected glitch has a time.
    """
    return _zipped(
        catalog, file_name(selection, "hveto"), make_bundle(session, views, selection)[0]
    )


@router.post("/segments/preview", **needs("viewer"))
def preview_segments(
    session: SessionDep,
    views: ViewsDep,
    selection: Chosen,
    options: Annotated[SegmentOptions, Query()],
) -> SegmentPreview:
    """The dead time and efficiency of the segments that the same request would download.

    The answer is 409 if no selected glitch has a time.
    """
    flags = make_flags(session, views, selection, options)
    return SegmentPreview(notice=NOTICE, items=[summary for _, summary in flags])


@router.post("/segments", **_answers("xml", "txt", "json", "zip"))
def export_segments(
    session: SessionDep,
    catalog: CatalogDep,
    views: ViewsDep,
    selection: Chosen,
    options: Annotated[SegmentOptions, Query()],
) -> Response:
    """An informational flag for each detector, active around the selected glitches.

    A `segwizard` or `dqsegdb` file holds one flag, so several detectors come as a zip.
    """
    flags = [flag for flag, _ in make_flags(session, views, selection, options)]
    files = flag_files(flags, options.format)
    if len(files) > 1:
        return _zipped(catalog, file_name(selection, "segments"), files)
    name = file_name(selection, "segments", ENDINGS[options.format][0])
    return _download(catalog, name, lambda file: file.writelines(files.values()))


@router.post("/report", **_answers("html", "zip"))
def export_report(
    session: SessionDep,
    catalog: CatalogDep,
    views: ViewsDep,
    selection: Chosen,
    file_format: Annotated[
        Literal["html", "zip"],
        Query(alias="format", description="`zip` adds each figure as PNG and PDF."),
    ] = "html",
) -> Response:
    """One self-contained page on a run: figures, classes, and what is needed to repeat it.

    The filters narrow the class table and the figures of glitches. It takes several seconds.
    """
    from glitchscope.export.report.document import PAGE, make_report

    files = make_report(session, catalog, views, selection, with_figures=file_format == "zip")
    if file_format == "zip":
        return _zipped(catalog, file_name(selection, "report"), files)
    name = file_name(selection, "report", ".html")
    return _download(catalog, name, lambda file: file.write(files[PAGE]))


def _zipped(catalog: Catalog, name: str, files: Files) -> Response:
    return _download(catalog, f"{name}.zip", lambda file: write_zip(file, files, name))


def _download(catalog: Catalog, name: str, write: Callable[[IO[bytes]], object]) -> Response:
    """Finish the file before sending any of it, so that a failure is an error and not half a file.

    It has no name on disk, and so goes when it is closed, however the download ends.
    """
    file = TemporaryFile(dir=catalog.home)  # noqa: SIM115
    try:
        write(file)
    except BaseException:
        file.close()
        raise

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Length": str(file.seek(0, 2)),
        "Cache-Control": "no-store",
    }
    return StreamingResponse(chunks(), headers=headers, media_type=_MEDIA[name.rpartition(".")[2]])
