"""Download open data into the home, where `plan` finds it."""

from glitchscope.files.errors import UnreadableError
from glitchscope.jobs.report import IntakeReport, SkippedFile
from glitchscope_worker.opendata.fetch import fetch
from glitchscope_worker.planning.preview import find_open_data
from glitchscope_worker.readers.inputs import nothing_usable
from glitchscope_worker.stages.context import Context

_UNIT = 2**20  # of progress, since a count of bytes would not fit the task's row


def run(context: Context) -> None:
    updating = context.job.kind == "update"
    download, files = find_open_data(context.catalog, context.job.parameters, updating)
    report = IntakeReport(download=download)
    with context.write() as (_, job, _):
        job.result = report.model_dump()
    done, total, errors = 0, download.bytes // _UNIT + 1, []

    def progress() -> None:
        context.progress(min((done + file.bytes_here()) // _UNIT, total), total)

    for file in files:
        try:
            fetch(file, download.ifo, progress)
        except UnreadableError as error:
            errors.append(error)
        done += file.bytes_here()
    if len(errors) == len(files):
        raise nothing_usable(errors, "", [])
    report.skipped = [SkippedFile(path=error.path, reason=error.reason) for error in errors]
    with context.finish() as (_, job, _):
        job.result = report.model_dump()
