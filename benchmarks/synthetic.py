"""Make up a catalog of any size in seconds, to time and test what is done with one.

python -m benchmarks.synthetic HOME 45000

Nothing in it was measured or learnt: families are Gaussian blobs in the proportions of O3GK, and
the members of a family share a few scans. It is marked as simulated.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import linkage

from glitchscope import scanformat
from glitchscope.catalog import tables
from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.state import make_current
from glitchscope.parameters.data import SurveyParameters
from glitchscope.parameters.learning import LearningParameters
from glitchscope.runs.editing import cut_at
from glitchscope.runs.tree import ClusteringFile, Tree
from glitchscope.runs.views import RunViews
from glitchscope.settings import Settings

START = 1270281618
SHARES = np.array([35925, 4358, 4016, 621, 294, 60, 44, 27]) / 45345
PITCHES = np.array([160, 210, 180, 140, 36, 110, 260, 40])  # Hz
SECONDS_APART = 14
LOCK_SECONDS, GAP_SECONDS = 7200, 900
SCANS = 64  # of each family, and so glitches to a shard
LATENT_SIZE, NEIGHBOURS, LEAVES = 32, 15, 4


def fabricate(home: Path, glitches: int, database_url: str | None = None, seed: int = 0) -> None:
    """Write one finished, current run into an empty home."""
    rng = np.random.default_rng(seed)
    sizes = np.maximum(np.round(SHARES * glitches), 2 * LEAVES).astype(int)
    sizes[0] += glitches - sizes.sum()
    family = np.repeat(np.arange(len(sizes)), sizes)
    rank = np.arange(glitches) - (sizes.cumsum() - sizes)[family]
    shard = np.cumsum(rank % SCANS == 0)
    ids = np.arange(1, glitches + 1)

    live = rng.uniform(0, glitches * SECONDS_APART, glitches)
    time = np.round(START + live + live // LOCK_SECONDS * GAP_SECONDS, 4)
    scatter = rng.standard_normal((glitches, LATENT_SIZE), np.float32)
    latent = (2 * rng.standard_normal((len(sizes), LATENT_SIZE))[family] + scatter / 4).astype(
        "<f4"
    )
    position = rng.uniform(-12, 12, (len(sizes), 3))[family]
    position += scatter[:, :3] * (0.2 + 1.8 * SHARES[family, None] ** 0.5)
    leaf = family * LEAVES + rank % LEAVES
    neighbours = (np.arange(glitches) - rank)[:, None] + rng.integers(
        0, sizes[family, None], (glitches, NEIGHBOURS)
    )

    catalog = open_catalog(Settings(home=home, database_url=database_url))
    tree = _write_files(home, rng, leaf, neighbours)
    with catalog.session.begin() as session:

        def insert(table, **columns):
            """Each column is an array over the rows, or one value for them all."""
            count = max(np.size(values) for values in columns.values())
            for first in range(0, count, 50_000):
                part = [np.broadcast_to(v, count)[first : first + 50_000] for v in columns.values()]
                rows = zip(*(values.tolist() for values in part), strict=True)
                insert_rows(session, table, [dict(zip(columns, r, strict=True)) for r in rows])

        learning = LearningParameters().model_dump()
        for row in (
            tables.Dataset(
                fingerprint="synthetic",
                parameters=SurveyParameters().model_dump(),
                kind="strain",
                simulated=True,
                f_min=10,
                f_max=1291,
                f_common=1291,
                skipped=[],
                size=glitches,
            ),
            tables.Model(dataset_id=1, parameters=learning, path="models", losses=[], examples=[]),
            tables.Map(model_id=1, parameters={}),
            tables.Clustering(
                map_id=1, parameters={}, path="tree.safetensors", automatic_cut=8, sweep=[]
            ),
            run := tables.Run(
                parameters=learning, dataset_id=1, model_id=1, map_id=1, clustering_id=1
            ),
        ):
            session.add(row)
            session.flush()
        locks = np.arange(live.max() // LOCK_SECONDS + 1) * (LOCK_SECONDS + GAP_SECONDS) + START
        insert(tables.Segment, dataset_id=1, ifo="K1", start=locks, end=locks + LOCK_SECONDS)
        paths = [f"scans/family-{number}" for number in family[rank % SCANS == 0]]
        insert(tables.Shard, dataset_id=1, plan={}, ifo="K1", f_max=1291, path=paths, format=1)
        insert(tables.Glitch, ifo="K1", time=time)
        half = rng.lognormal(-2, 0.5, glitches)
        insert(
            tables.Trigger,
            dataset_id=1,
            shard_id=shard,
            slot=rank % SCANS,
            glitch_id=ids,
            listed=True,
            ifo="K1",
            time=time,
            start=time - half,
            end=time + half,
            frequency=PITCHES[family] * rng.lognormal(0, 0.2, glitches),
            q=5.7,
            snr=7.5 * (1 + rng.pareto(2, glitches)) * np.where(family == 5, 30, 1),
            scan_q=5.7,
        )
        blobs = latent.view(f"V{4 * LATENT_SIZE}")[:, 0]
        insert(tables.Embedding, model_id=1, trigger_id=ids, latent=blobs)
        x, y, z = position.T
        insert(tables.Position, map_id=1, trigger_id=ids, x=x, y=y, z=z)
        insert(tables.Membership, clustering_id=1, trigger_id=ids, leaf=leaf)
        cut_at(session, 1, tree, len(sizes))
        make_current(session, run)
    with catalog.session() as session:
        RunViews(catalog).points(session, session.get_one(tables.Run, run.id))  # as a run would
    catalog.engine.dispose()


def _write_files(home: Path, rng, leaf, neighbours) -> Tree:
    axis = np.linspace(-1, 1, scanformat.SCAN_SIZE, dtype=np.float32)
    seconds = np.multiply.outer(np.float32(scanformat.DURATIONS) / 2, axis)[:, None]
    for number, pitch in enumerate(PITCHES):
        height = 2 * np.log(pitch / 10) / np.log(129.1) - 1
        blob = np.exp(
            -((seconds / (0.02 * 1.6**number)) ** 2) - ((axis[:, None] - height) / 0.2) ** 2
        )
        noise = rng.exponential(1, (SCANS, 4, 56, 56)).astype(np.float32).repeat(4, 2).repeat(4, 3)
        levels = np.log1p(noise + 60 * blob.astype(np.float32)) * scanformat.STEPS_PER_E_FOLD
        folder = home / "scans" / f"family-{number}"
        folder.mkdir(parents=True)
        np.save(folder / scanformat.IMAGES_FILE, levels.astype(np.uint8))
    leaves = np.arange(len(SHARES) * LEAVES)
    tree = Tree(linkage((leaves + 100.0 * (leaves // LEAVES))[:, None])[:, :2].astype(np.int32))
    sweep = np.empty((0, len(leaf)), np.uint8)
    ClusteringFile(tree, neighbours, [(leaf, tree)], sweep).save(home / "tree.safetensors")
    return tree


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("home", type=Path)
    parser.add_argument("glitches", type=int)
    args = parser.parse_args()
    fabricate(args.home, args.glitches)
