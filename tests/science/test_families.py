"""The default recipe on real labelled glitches, and on a single simulated family."""

import numpy as np
import pytest
import torch

from glitchscope.scanformat import COLOUR_LIMIT, ENERGIES, VIEW_SIZE
from glitchscope_worker.readers.gravityspy import inspect_training_set
from glitchscope_worker.science.clustering.graph import graph_hierarchy, neighbour_count
from glitchscope_worker.science.images import resample
from glitchscope_worker.science.learning.default import DefaultVae, Profiles
from glitchscope_worker.science.learning.training import Schedule, Trainer
from glitchscope_worker.science.neighbours import nearest_neighbours
from glitchscope_worker.science.strain.scans import Layout, scan_whitened
from glitchscope_worker.simulation.families import PAPER_FAMILIES
from glitchscope_worker.simulation.waveforms import RATE, TIME, normalised

LAYOUT = Layout((4, 64), 0.2, (10, 1291), (10, 1291))


def learn(views):
    torch.manual_seed(0)
    profiles = Profiles(lambda indices: (views[indices],), len(views))
    vae = DefaultVae(32, 1, views.shape[1], profiles.all.mean(0))
    schedule = Schedule(20, 40, 128, 2e-3, 0.1, seed=0, anneal=True)
    trainer = Trainer(vae, profiles, len(views), schedule, profiles.rarity())
    for _ in range(schedule.epochs):
        trainer.run_epoch(int)
    return trainer.embed(torch.arange(len(views)))


def scan(whitened, offset):
    spectrum = torch.fft.rfft(torch.from_numpy(whitened).float())
    return scan_whitened(spectrum, RATE, np.array([offset]), LAYOUT)


def hits(points, labels):
    """Count the glitches whose nearest neighbour is of their own class."""
    nearest = nearest_neighbours(torch.as_tensor(points).flatten(1), 1)[1][:, 0]
    return int((np.array(labels)[nearest] == labels).sum())


def gravity_spy_images(folder):
    glitches = inspect_training_set(folder / "gravityspy-sample.h5")
    pixels = np.stack([glitch.read() for glitch in glitches])
    views = torch.stack([resample(torch.from_numpy(image), VIEW_SIZE)[None] for image in pixels])
    return views, pixels, [glitch.label for glitch in glitches]


def whitened_glitches(folder):
    glitches = np.load(folder / "whitened-60.npz")
    scans = [scan(whitened, 5.0) for whitened in glitches["whitened"]]
    pixels = np.minimum(ENERGIES, COLOUR_LIMIT)[np.concatenate([s.images for s in scans])]
    return torch.from_numpy(np.concatenate([s.views for s in scans])), pixels, glitches["label"]


def test_latents_beat_pixels_on_real_glitches(data):
    sets = [load(data / "labelled") for load in (gravity_spy_images, whitened_glitches)]
    ours = [hits(learn(views), labels) for views, _, labels in sets]
    plain = [hits(pixels, labels) for _, pixels, labels in sets]
    print(f"Of 96 images and 60 time series, latents get {ours} right and pixels {plain}")
    assert sum(ours) > sum(plain)
    assert ours[0] > plain[0]
    assert ours[1] >= 51  # pixels are two ahead on this set, as docs/results.md says


@pytest.mark.parametrize("family", PAPER_FAMILIES[:2], ids=lambda family: family.name)
def test_a_single_family_gives_one_or_two_clusters(family):
    rng = np.random.default_rng(5)
    views = []
    for snr in 1 / rng.uniform(1 / family.snr[1], 1 / family.snr[0], 200):
        whitened = rng.normal(size=len(TIME)) + snr * normalised(family.shape(rng))
        views.append(scan(whitened, 4.0).views)
    latents = learn(torch.from_numpy(np.concatenate(views)))
    neighbours = nearest_neighbours(latents, neighbour_count(len(latents)))[1]
    assert graph_hierarchy(latents.numpy(), neighbours.numpy()).clusters <= 2
