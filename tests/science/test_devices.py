"""The GPU's path gives the CPU's results.

Without a GPU, the `imitated` device still runs that path's batches, threads and torch kernels.
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import pytest
import torch

from glitchscope.errors import UserError
from glitchscope_worker.science import kernels, neighbours
from glitchscope_worker.science.batching import in_batches
from glitchscope_worker.science.learning import default, training
from glitchscope_worker.science.strain import scans, search
from tests.science.test_networks import trainer
from tests.science.test_search import CPU, SEARCH, START, strain

CUDA = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
)
on_a_gpu = pytest.mark.parametrize("name", ["imitated", CUDA])
BURSTS = [(20.3, 100, 8, 30), (61.9, 200, 40, 20), (130.1, 40, 6, 300), (133.7, 250, 20, 15)]


@contextmanager
def using(name):
    with ExitStack() as stack:
        if name == "imitated":
            stack.enter_context(patch.object(kernels, "_on_host", lambda values: False))
            for module in (scans, search, neighbours, default, training):
                stack.enter_context(patch.object(module, "batch_size", lambda _, cpu, gpu: gpu))
        yield torch.device("cuda" if name == "cuda" else "cpu")


@on_a_gpu
def test_the_search_finds_the_same_triggers(name):
    given = (strain(200, *BURSTS), START + 2, START + 198, START, SEARCH)
    expected = search.find_triggers(*given, CPU)
    with using(name) as device:
        found = search.find_triggers(*given, device)
    assert len(expected) == len(BURSTS)
    np.testing.assert_allclose(found.tolist(), expected.tolist(), rtol=0, atol=0.02)


@on_a_gpu
def test_the_scans_are_the_same(name):
    layout = scans.Layout((4, 64), 0.2, (10, 320), (10, 320))
    given = (strain(200, *BURSTS), START + np.array(BURSTS)[:, 0], layout)
    (expected,) = scans.draw_scans(*given, CPU)
    with using(name) as device:
        (drawn,) = scans.draw_scans(*given, device)
    assert drawn.q.tolist() == expected.q.tolist()
    assert np.abs(drawn.images.astype(int) - expected.images).max() <= 1
    assert np.abs(drawn.views.astype(int) - expected.views).max() <= 1


@on_a_gpu
@pytest.mark.parametrize("exact", [True, False])
def test_the_neighbours_are_the_same(name, exact):
    points = torch.randn(2000, 8, generator=torch.Generator().manual_seed(0))
    expected = neighbours.nearest_neighbours(points, 5)[0]
    with using(name) as device:
        found = neighbours.nearest_neighbours(points.to(device), 5, exact)[0]
        among = neighbours.nearest_among(points[:99].to(device), points.to(device), 6)[0]
    torch.testing.assert_close(found.cpu(), expected, atol=1e-3, rtol=0)
    torch.testing.assert_close(among[:, 1:].cpu(), expected[:99], atol=1e-3, rtol=0)


@on_a_gpu
@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_the_latents_are_the_same_and_training_runs(name, recipe):
    cpu, indices = trainer(recipe), torch.arange(5)
    expected = cpu.embed(indices)
    with using(name) as device:
        other = trainer(recipe, device)
        other.vae.load_state_dict(cpu.vae.state_dict())
        torch.testing.assert_close(other.embed(indices).cpu(), expected, atol=1e-2, rtol=1e-2)
        assert np.isfinite(other.run_epoch(int)).all()


def holding(most):
    def work(some):
        if some.stop - some.start > most:
            raise torch.OutOfMemoryError
        return list(range(some.start, some.stop))

    return work


def test_a_batch_that_does_not_fit_is_halved():
    assert list(in_batches(holding(3), 7, 100)) == [[0, 1, 2], [3, 4, 5], [6]]
    with pytest.raises(UserError, match="GLITCHSCOPE_DEVICE=cpu"):
        list(in_batches(holding(0), 7, 100))


def test_training_that_does_not_fit_says_what_to_lower():
    starved = trainer("default")
    starved.vae.loss = lambda batch: holding(0)(slice(0, 1))
    with pytest.raises(UserError, match="Lower batch_size"):
        starved.run_epoch(int)
