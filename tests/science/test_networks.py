"""Both recipes' networks, and their training."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from matplotlib import colormaps

from benchmarks.speed.literal import LiteralVae
from glitchscope.scanformat import ENERGIES
from glitchscope.viridis import LUMA
from glitchscope_worker.science.learning.default import DefaultVae, Profiles
from glitchscope_worker.science.learning.paper import PaperVae
from glitchscope_worker.science.learning.profile import profile
from glitchscope_worker.science.learning.training import Schedule, Trainer


def test_the_paper_network_matches_a_literal_one():
    torch.manual_seed(0)
    ours, literal = PaperVae(16, 0, 1, torch.from_numpy(LUMA)), LiteralVae(16)
    pairs = list(zip(ours.parameters(), literal.shared_parameters(), strict=True))
    for mine, theirs in pairs:
        mine.data.copy_(theirs.data)
    ours.to(memory_format=torch.channels_last)
    scans = torch.randint(0, 70, (3, 4, 224, 224), dtype=torch.uint8)
    rgb = colormaps["viridis"](np.minimum(ENERGIES[scans] / 25.5, 1))[..., :3]
    images = torch.from_numpy(rgb @ [0.2125, 0.7154, 0.0721]).float()

    ours.training = False  # no random shift; its batch norms stay in training mode
    latents = torch.randn(3, 16)
    torch.testing.assert_close(ours.decode(latents), literal.decoder(latents), atol=1e-3, rtol=1e-3)
    torch.manual_seed(1)
    loss = ours.loss((scans,))
    torch.manual_seed(1)
    mean, expected = literal(images)
    torch.testing.assert_close(ours.embed((scans,)), mean, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(loss, expected, atol=0, rtol=1e-5)
    loss.backward()
    expected.backward()
    for mine, theirs in pairs:
        assert (mine.grad - theirs.grad).norm() <= 5e-3 * theirs.grad.norm()


def test_the_paper_network_ignores_rows_that_not_every_rate_reaches():
    vae = PaperVae(4, 0, 1, torch.from_numpy(LUMA), rows=150).eval()
    scans = torch.randint(0, 70, (1, 4, 224, 224), dtype=torch.uint8).repeat(2, 1, 1, 1)
    scans[1, :, 150:] = 0
    torch.testing.assert_close(*vae.embed((scans,)))


def trainer(recipe, device="cpu"):
    torch.manual_seed(0)
    shape = (10, 4, 224, 224) if recipe == "paper" else (40, 2, 4, 64, 64)
    scans = torch.randint(0, 70, shape, dtype=torch.uint8).to(device)
    schedule = Schedule(2, 2, 4, 1e-3, 0.2, seed=3, anneal=recipe == "default")
    if recipe == "paper":
        vae = PaperVae(4, 0.09, 1, torch.from_numpy(LUMA))
        return Trainer(vae.to(device), lambda i: (scans[i],), len(scans), schedule)
    profiles = Profiles(lambda i: (scans[i],), len(scans))
    vae = DefaultVae(8, 1, 2, profiles.all.mean(0))
    return Trainer(vae.to(device), profiles, len(scans), schedule, profiles.rarity())


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_resumed_training_ends_where_unbroken_training_does(recipe):
    unbroken, resumed = trainer(recipe), trainer(recipe)
    unbroken.run_epoch(int)
    resumed.restore({name: value.contiguous().clone() for name, value in unbroken.state().items()})
    assert resumed.run_epoch(int) == unbroken.run_epoch(int)
    assert torch.equal(resumed.embed(torch.arange(5)), unbroken.embed(torch.arange(5)))


def drawn(*strokes):
    """A view of straight strokes, each from (row, column) to (row, column)."""
    view = torch.zeros(1, 1, 4, 64, 64, dtype=torch.uint8)
    for first, last in strokes:
        rows, columns = np.linspace(first, last, 64).round().astype(int).T
        view[..., rows, columns] = 70
    return profile(view)


def test_a_profile_ignores_timing_but_not_count_or_direction():
    blip, later = ((20, 30), (40, 30)), ((20, 45), (40, 45))
    assert torch.dist(drawn(blip), drawn(later)) < 0.01
    assert torch.dist(drawn(blip), drawn(blip, later)) > 0.3
    assert torch.dist(drawn(((20, 20), (40, 40))), drawn(((40, 20), (20, 40)))) > 0.3


def test_the_torch_parts_import_with_only_torch_numpy_and_scipy():
    others = ["sklearn", "umap", "gwpy", "h5py", "matplotlib", "pydantic", "sqlalchemy", "celery"]
    modules = [
        "strain.survey",
        "strain.scans",
        "learning.paper",
        "learning.default",
        "learning.training",
        "neighbours",
    ]
    imports = ", ".join(f"glitchscope_worker.science.{module}" for module in modules)
    script = f"import sys; sys.modules.update(dict.fromkeys({others})); import {imports}"
    script += ", benchmarks.speed.gpu"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
