"""Say what a job would do, without doing it."""

import math

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Json
from glitchscope.files.folders import Folders
from glitchscope.jobs.intake import job_with_key, run_to_update
from glitchscope.jobs.report import Download, IntakeReport
from glitchscope.parameters.data import InputParameters, SurveyParameters
from glitchscope_worker.opendata.listing import Remote, list_open_data
from glitchscope_worker.planning.describe import describe
from glitchscope_worker.planning.prepare import prepare, scan_top
from glitchscope_worker.planning.record import plan_work, reused
from glitchscope_worker.planning.work import Work
from glitchscope_worker.readers.restriction import Restriction, read_flags


def find_open_data(catalog: Catalog, values: Json, updating: bool) -> tuple[Download, list[Remote]]:
    """List a job's open data, at the rate that it asks for or else at the one that suits it."""
    wanted = InputParameters.among(values)
    flags = read_flags(wanted.segments, wanted.flags, Folders.of(values.get("within")))
    # Only the higher rate reaches the 2048 Hz of the paper's search and scans.
    rates = [16384, 4096] if values.get("recipe") == "paper" else [4096, 16384]
    if updating:
        with catalog.session() as session:
            first = run_to_update(session).dataset
        survey = SurveyParameters.among(first.parameters)
        rates = [rate for rate in rates if scan_top(survey, rate) >= first.f_common - 1e-6]
    rates = [wanted.sample_rate] if wanted.sample_rate else rates
    return list_open_data(catalog.home, wanted, Restriction(wanted.start, wanted.end, flags), rates)


def preview(
    catalog: Catalog, values: Json, updating: bool, seconds: float = math.inf
) -> IntakeReport:
    """Raise the `UserError` that the job would fail with. After `seconds`, open no more files."""
    download = find_open_data(catalog, values, updating)[0] if values.get("gwosc") else None
    prepared = prepare(catalog, values, updating, seconds=seconds)
    inputs = prepared.inputs
    if download or inputs.unseen:  # not all the strain is known, so nothing can be ruled out
        report = describe(inputs, Work(sources=inputs.strain), download)
        report.outcome = "new"
        if inputs.unseen:
            report.notes.append(f"There are {inputs.unseen:,} more files, which the job will read.")
        return report
    with catalog.session() as session:
        report = describe(inputs, plan_work(session, prepared))
        earlier = None if updating else job_with_key(session, prepared.key)
    return reused(earlier, report) if earlier and earlier.state == "succeeded" else report
