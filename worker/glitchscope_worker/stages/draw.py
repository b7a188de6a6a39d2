"""Draw the scans and the whitened series at one time, into the home's cache."""

import json
import math
import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from uuid import uuid4

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sqlalchemy import select

from glitchscope.catalog.tables import Dataset, Source
from glitchscope.errors import UserError
from glitchscope.parameters.data import SurveyParameters
from glitchscope.scanformat import DURATIONS
from glitchscope_worker.readers.strain import StrainFile
from glitchscope_worker.readers.timeline import Stretch, plan_stretches
from glitchscope_worker.science.strain.scans import Layout, draw_scans
from glitchscope_worker.science.strain.series import (
    CHUNK_SECONDS,
    SHORTEST_SECONDS,
    Series,
    split_valid,
)
from glitchscope_worker.science.strain.whitening import whiten
from glitchscope_worker.stages.context import Context

KEPT = 500
CPU = torch.device("cpu")  # starting a GPU would take longer than the work


def run(context: Context) -> None:
    question = context.job.parameters
    gps = question["gps"]
    with context.catalog.session() as session:
        dataset = session.get_one(Dataset, question["dataset"])
        sources = session.scalars(select(Source).where(Source.id.in_(question["sources"]))).all()
    names = [field.name for field in fields(StrainFile)]
    known = {StrainFile(**{name: getattr(row, name) for name in names}) for row in sources}
    strain = _strain_around(sorted(known, key=lambda file: file.path), gps)

    p = SurveyParameters.among(dataset.parameters)
    axis, common = (dataset.f_min, dataset.f_max), (dataset.f_min, dataset.f_common)
    layout = Layout((p.scan_q_min, p.scan_q_max), p.mismatch, axis, common)
    (scans,) = draw_scans(strain, np.array([gps]), layout, CPU)
    series = _whitened(strain, gps, axis)
    about = {
        "gps": gps,
        "ifo": sources[0].ifo,
        "simulated": dataset.simulated,
        "scan_q": float(scans.q[0]),
        "frequency_axis": axis,
        "blank_above": layout.planes(strain.rate)[0].fmax,
        "series_start": round(series.start - gps, 6),
        "series_rate": series.rate,
    }
    arrays = {
        "images": np.ascontiguousarray(scans.images[0]),
        "series": series.samples.astype("f4"),
    }
    _keep(context.home / question["path"], arrays, json.dumps(about))
    with context.finish() as (_, job, _):
        job.result = {}


def _strain_around(files: list[StrainFile], gps: float) -> Series:
    """Return the gap-free strain that holds a time."""
    there = [file for file in files if Path(file.path).exists()]
    stretch = next((s for s in plan_stretches(there) if s.start <= gps < s.end), None)
    if stretch is None:
        lost = next(file.path for file in files if file.start <= gps < file.end)
        raise UserError(f"The strain at GPS {gps} was in {lost}, which is no longer there.")
    series, errors = Stretch(stretch.files, stretch.origin, gps, gps).read()
    part, reason = next((p, why) for p, why in split_valid(series) if p.end > gps)
    if reason or part.duration < SHORTEST_SECONDS:
        cause = reason or f"shorter than {SHORTEST_SECONDS} s"
        raise errors[0] if errors else UserError(f"No scan can be drawn at GPS {gps}: {cause}.")
    return part


def _whitened(strain: Series, gps: float, band: tuple[float, float]) -> Series:
    """Return the scans' span of whitened strain, at no higher a rate than their band needs."""
    seconds = min(CHUNK_SECONDS, math.floor(strain.duration))
    length = seconds * strain.rate
    first = round((gps - strain.start) * strain.rate) - length // 2
    first = min(max(first, 0), len(strain.samples) - length)
    chunk = strain.cut(first, first + length)
    spectrum = whiten(torch.from_numpy(chunk.samples), strain.rate, band[0]).numpy()
    rate = min(strain.rate, 2 ** math.ceil(math.log2(2 * band[1])))
    samples = np.fft.irfft(spectrum, seconds * rate).astype(np.float64)
    samples *= 0.6745 / np.median(np.abs(samples))  # the noise's deviation, whatever is loud
    centre, reach = round((gps - chunk.start) * rate), round(DURATIONS[-1] / 2 * rate)
    return Series(chunk.start, rate, samples).cut(max(centre - reach, 0), centre + reach)


def _keep(path: Path, arrays: dict[str, NDArray[np.generic]], about: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.scandir(path.parent) as entries, suppress(FileNotFoundError):
        for old in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-KEPT]:
            Path(old).unlink()
    draft = path.with_suffix(f".{uuid4().hex}")
    save_file(arrays, draft, {"about": about})
    draft.replace(path)
