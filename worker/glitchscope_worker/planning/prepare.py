"""Read what a job was given, and refuse what cannot work. It changes nothing."""

import hashlib
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Dataset, Json, Shard, Source
from glitchscope.files.errors import UnreadableError
from glitchscope.files.folders import Folders
from glitchscope.jobs.intake import run_to_update
from glitchscope.jobs.report import Download
from glitchscope.parameters.data import InputParameters, SurveyParameters
from glitchscope.parameters.learning import LearningParameters
from glitchscope_worker.opendata.files import downloaded
from glitchscope_worker.readers.inputs import Inputs, Request, inspect_inputs
from glitchscope_worker.readers.strain import StrainFile
from glitchscope_worker.science.strain.tiling import highest_frequency, q_values


@dataclass(frozen=True)
class Prepared:
    """For an update, `first` is the first dataset of the run, whose settings and axes it keeps."""

    values: Json
    request: Request
    inputs: Inputs
    survey: SurveyParameters
    first: Dataset | None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for the same dataset again. Imported triggers are hashed after their cuts."""
        settings = self.survey.model_dump(exclude={"trigger_cuts"})
        return self.inputs.fingerprint(settings if self.inputs.strain else None)

    @property
    def key(self) -> str:
        """Equal for the same run, or the same update, again."""
        if self.first:  # triggers beside strain may add to its search, or replace it
            return f"{self.fingerprint}-{self.inputs.search}"
        learning = LearningParameters.among(self.values).model_dump_json()
        return hashlib.sha256((self.fingerprint + learning).encode()).hexdigest()


def prepare(
    catalog: Catalog,
    values: Json,
    updating: bool,
    download: Download | None = None,
    seconds: float = math.inf,
) -> Prepared:
    """Read the inputs of a job with these parameters, and the files of its `download`."""
    first, channels = None, None
    if updating:
        with catalog.session() as session:
            first = run_to_update(session).dataset
            channels = _channels(session, first)
    survey = SurveyParameters.among(first.parameters if first else values)
    has_strain = channels is None or any(channels.values())
    given = InputParameters.among(values)
    request = Request(
        **given.model_dump(exclude={"detector", "gwosc", "observing_run", "sample_rate"}),
        detector=given.detector or given.gwosc,
        folders=Folders.of(values.get("within")),
        downloaded=downloaded(catalog.home, download) if download else (),
        cuts={name: getattr(survey, name) for name in survey.trigger_cuts},
        merge_window=survey.merge_window,
        check_strain=partial(_check_band, survey, first) if has_strain else _refuse_strain,
        run_channels=channels,
        seconds=seconds,
    )
    return Prepared(values, request, inspect_inputs(request), survey, first)


def scan_top(survey: SurveyParameters, rate: int) -> float:
    """Return the highest frequency in the scans of strain at this rate."""
    lowest_q = q_values((survey.scan_q_min, survey.scan_q_max), survey.mismatch)[0]
    return min(survey.f_max, highest_frequency(lowest_q, rate))


def _channels(session: Session, dataset: Dataset) -> dict[str, list[str]]:
    channels: dict[str, list[str]] = defaultdict(list)
    for ifo in session.scalars(select(Shard.ifo).filter_by(dataset_id=dataset.id).distinct()):
        channels[ifo or ""] = []
    query = select(Source.ifo, Source.channel).filter_by(dataset_id=dataset.id).distinct()
    for ifo, channel in session.execute(query):
        channels[ifo].append(channel)
    return {ifo: sorted(names) for ifo, names in sorted(channels.items()) if ifo}


def _check_band(survey: SurveyParameters, first: Dataset | None, file: StrainFile) -> None:
    top = highest_frequency(min(survey.q_min, survey.scan_q_min), file.rate)
    need = f"below f_min ({survey.f_min:g})" if top <= survey.f_min else None
    if first and scan_top(survey, file.rate) < first.f_common - 1e-6:
        top = scan_top(survey, file.rate)
        need = f"and the current run's model needs {first.f_common:.0f} Hz; make a new run of it"
    if need:
        reason = f"reaches only {top:.0f} Hz at {file.rate} samples a second, {need}"
        raise UnreadableError(file.path, reason)


def _refuse_strain(file: StrainFile) -> None:
    raise UnreadableError(
        file.path,
        "cannot join the current run, which has only triggers; "
        "give both to `glitchscope run STRAIN --triggers TRIGGERS`",
    )
