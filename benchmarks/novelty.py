"""How well new glitches are placed, a new family is noticed, and labels are suggested.

python -m benchmarks.novelty --families held-out --seed 1
python -m benchmarks.novelty --strain FOLDER    # any strain files, with a truth.csv

The earlier half of the files is learnt and the later half is an update. Then each family in turn
is withheld from a retraining, which makes it new. Labels come from the simulation's truth.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score
from sqlalchemy import update

from benchmarks.families import FAMILY_SETS
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Trigger
from glitchscope.runs.candidates import find_candidates
from glitchscope.runs.views import RunViews
from glitchscope.settings import Settings
from glitchscope_worker.simulation.strain import simulate
from tests.support import Installation, finished

TRIALS, KNOWN, NEW, LABELS = 10, 1000, 30, 5


def read(installation: Installation, truth: pd.DataFrame) -> pd.DataFrame:
    """Return the catalog with each glitch's `family`. The loudest at an injection is `main`."""
    injections = truth[["time", "family"]].assign(injected=truth.time)
    table = pd.merge_asof(installation.export(), injections, on="time", direction="nearest")
    loudest = table.snr == table.groupby("injected").snr.transform("max")
    return table.assign(main=loudest & ((table.time - table.injected).abs() <= 2))


def five_labels(installation, api, truth, rng) -> float:
    chosen = read(installation, truth).query("main").groupby("family")
    events = [
        api.post(
            "/labels", json={"ids": rng.choice(group.id, LABELS, False).tolist(), "family": name}
        )
        for name, group in chosen
    ]
    rest = read(installation, truth).query("main and label.isna()")
    for event in events:
        api.post(f"/label-events/{event.json()['id']}/undo")
    names = sorted(set(truth.family))
    return f1_score(rest.family, rest.suggested_label.fillna(""), labels=names, average="macro")


def candidates(points, table: pd.DataFrame, family: str, count: int, rng) -> list[np.ndarray]:
    """Return the candidates' glitch ids, had the update held only some of its glitches."""
    known = table[table.family != family].id
    strangers = rng.choice(table[(table.family == family) & table.main].id, count, replace=False)
    shown = np.isin(points.id, np.r_[rng.choice(known, KNOWN, replace=False), strangers])
    part = replace(points, latent=np.where((shown | points.learnt)[:, None], points.latent, np.nan))
    return [np.isin(points.id[group], strangers) for group in find_candidates(part)]


def withheld(installation, api, truth, family: str, first_new: float, rng) -> dict[str, object]:
    catalog = open_catalog(Settings(home=installation.home))
    table = read(installation, truth)
    hidden = table[(table.family == family) & (table.time < first_new)].id.tolist()
    with catalog.session.begin() as session:
        session.execute(update(Trigger).values(no_scan=None))
        session.execute(
            update(Trigger).where(Trigger.glitch_id.in_(hidden)).values(no_scan="withheld")
        )
    job = api.post("/jobs", json={"kind": "retrain", "learn_end": first_new}).json()
    assert finished(api, job["id"])["state"] == "succeeded"
    with catalog.session() as session:
        points = RunViews(catalog).points(session, find_run(session, None))
    new = read(installation, truth).query("time >= @first_new")
    main = new[new.main]
    found = [candidates(points, new, family, NEW, rng) for _ in range(TRIALS)]
    return {
        "left out": family,
        "AUC": roc_auc_score(main.family == family, main.novelty),
        "one candidate": np.mean(
            [len(g) == 1 and g[0].sum() > NEW / 2 and g[0].mean() > 0.8 for g in found]
        ),
        "members found": np.mean([max((each.sum() for each in g), default=0) for g in found]),
        "none raised": np.mean(
            [not candidates(points, new, family, 0, rng) for _ in range(TRIALS)]
        ),
        "no suggestion": main[main.family == family].suggested_label.isna().mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--families", choices=FAMILY_SETS, default="paper")
    parser.add_argument("--strain", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        strain = (args.strain or Path(scratch, "strain")).resolve()
        if not args.strain:
            families = FAMILY_SETS[args.families]
            simulate(strain, families, [450] * len(families), args.seed, spacing=9)
        truth = pd.read_csv(strain / "truth.csv")
        files = sorted(path for path in strain.iterdir() if path.name != "truth.csv")
        installation = Installation(Path(scratch, "home"))
        installation.call("run", *files[: len(files) // 2])
        with installation.serving() as api:
            f1 = [five_labels(installation, api, truth, rng) for _ in range(3)]
            print(f"Macro-F1 of suggestions from {LABELS} labels a family: {np.round(f1, 3)}")
            old = read(installation, truth)
            for cluster, members in old.groupby("cluster"):
                api.patch(f"/clusters/{cluster:.0f}", json={"name": members.family.mode()[0]})
            installation.call("update", *files[len(files) // 2 :])
            first_new = old.time.max() + 0.001
            new = read(installation, truth).query("main and time >= @first_new")
            right = (new.suggested_label == new.family).mean()
            print(f"Right suggestion for {right:.3f} of {len(new)} new glitches, {len(old)} learnt")
            rows = [
                withheld(installation, api, truth, family, first_new, rng)
                for family in sorted(set(truth.family))
            ]
    table = pd.DataFrame(rows).set_index("left out")
    table.loc["Mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
