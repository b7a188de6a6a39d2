"""What the timed commands and routes are given to read."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.strain import FIRST_GPS, simulate


def write_strain(folder: Path, glitches: int) -> None:
    """Write `strain`, and 16 more glitches each in `night-1` and `night-2`."""
    count = len(PAPER_FAMILIES)
    simulate(folder / "strain", PAPER_FAMILIES, [glitches // count] * count, seed=0, spacing=9)
    for night in (1, 2):
        start = FIRST_GPS + night * 10**7
        simulate(folder / f"night-{night}", PAPER_FAMILIES, [2] * count, night, first_gps=start)


def write_files(folder: Path, catalog: pd.DataFrame) -> None:
    """Write `labels.csv` and `hveto.zip`, each of which touches a tenth of the catalog."""
    labelled = catalog.iloc[::10][["ifo", "time"]].assign(label="Imported")
    labelled.to_csv(folder / "labels.csv", index=False)

    start, end = int(catalog.time.min()) - 1, int(catalog.time.max()) + 1
    segments = folder / "hveto" / "segments"
    segments.mkdir(parents=True)
    vetoes = catalog.time.to_numpy()[5::10, None] + [-0.1, 0.1]
    np.savetxt(segments / f"K1-HVETO_VETO_SEGS_ROUND_1-{start}-{end - start}.txt", vetoes, "%.4f")
    rounds = [{"round": 1, "name": "K1:PEM-MADE_UP"}]
    summary = {"ifo": "K1", "gpsstart": start, "gpsend": end, "rounds": rounds}
    (folder / "hveto" / "summary-stats.json").write_text(json.dumps(summary))
    shutil.make_archive(str(folder / "hveto"), "zip", folder / "hveto")
