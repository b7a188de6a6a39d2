"""How well each recipe recovers simulated families, through the command line.

python -m benchmarks.recovery --families held-out --mix o3gk --glitches 45345 --seed 1
python -m benchmarks.recovery --paper-epochs 8    # adds the paper's recipe, and each clustering
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.families import FAMILY_SETS
from glitchscope.runs.scores import agreement
from glitchscope_worker.simulation.strain import simulate

COMMAND = Path(sys.executable).with_name("glitchscope")


def environment(home: Path) -> dict[str, str]:
    """Return variables with which commands use this home, and no shared catalog."""
    env = {k: v for k, v in os.environ.items() if not k.endswith(("DATABASE_URL", "BROKER_URL"))}
    return {**env, "GLITCHSCOPE_HOME": str(home)}


def score(truth: pd.DataFrame, catalog: pd.DataFrame) -> dict[str, float]:
    """Score a catalog. The loudest trigger within 2 s of an injected glitch stands for it."""
    injected = truth.time.to_numpy()
    nearest = np.searchsorted((injected[1:] + injected[:-1]) / 2, catalog.time)
    offset = np.abs(catalog.time - injected[nearest])
    close = catalog.assign(injection=nearest)[offset <= 2]
    found = close.loc[close.groupby("injection").snr.idxmax()]
    clusters = found.cluster.fillna(-1).to_numpy(int)
    scores = agreement(truth.family[found.injection].tolist(), clusters)
    assert scores is not None
    return {
        "found": len(found) / len(truth),
        "spurious": float((offset > 4).mean()),
        "triggers per glitch": len(catalog) / len(found),
        "clusters": len(set(clusters) - {-1}),
        "ARI": scores.ari,
        "macro-F1": scores.macro_f1,
        "worst F1": min(scores.f1),
    }


def measure(folder: Path, name: str, *arguments: object) -> dict[str, object]:
    """Run a command in the folder's own home, and score the run that it makes."""
    env = environment(folder / "home")
    began = time.monotonic()
    subprocess.run([COMMAND, *map(str, arguments)], env=env, check=True, stdout=sys.stderr)
    seconds = round(time.monotonic() - began)
    table = folder / f"{name}.csv"
    subprocess.run([COMMAND, "export", "-o", table], env=env, check=True)
    truth = pd.read_csv(folder / "strain" / "truth.csv")
    return {"run": name, **score(truth, pd.read_csv(table)), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--families", choices=FAMILY_SETS, default="paper")
    parser.add_argument("--mix", choices=["balanced", "o3gk"], default="balanced")
    parser.add_argument("--glitches", type=int, default=2400)
    parser.add_argument("--spacing", type=float, default=9, help="mean seconds apart, above 8")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--paper-epochs", type=int, help="the paper trained for 100")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave everything")
    args = parser.parse_args()

    families = FAMILY_SETS[args.families]
    shares = np.array([family.share if args.mix == "o3gk" else 1 for family in families])
    counts = np.round(args.glitches * shares / shares.sum()).astype(int).tolist()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        strain = folder / "strain"
        simulate(strain, families, counts, args.seed, args.spacing)
        rows = [measure(folder, "default, graph", "run", strain)]
        if args.paper_epochs:
            recluster = ("retrain", "--redo", "clusters", "--clustering")
            paper = ("--recipe", "paper", "--epochs", args.paper_epochs)
            rows += [
                measure(folder, "default, spectral", *recluster, "spectral"),
                measure(folder, "paper, spectral", "run", strain, *paper),
                measure(folder, "paper, graph", *recluster, "graph"),
            ]
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
