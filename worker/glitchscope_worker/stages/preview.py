"""Answer the API's question of what a job would take."""

from glitchscope_worker.planning.preview import preview
from glitchscope_worker.stages.context import Context

SECONDS = 20  # someone is waiting, and other questions wait behind this one


def run(context: Context) -> None:
    values = context.job.parameters
    report = preview(context.catalog, values, values["kind"] == "update", SECONDS)
    with context.finish() as (_, job, _):
        job.result = report.model_dump()
