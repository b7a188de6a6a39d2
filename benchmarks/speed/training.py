"""A training step of the paper's VAE. This needs only torch, NumPy and SciPy."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.speed.literal import LiteralVae
from benchmarks.speed.timing import Bench, Row, versus
from glitchscope_worker.science.batching import upload
from glitchscope_worker.science.learning import training
from glitchscope_worker.science.learning.paper import PaperVae
from glitchscope_worker.science.learning.vae import has_bfloat16

LATENT_SIZE, BATCH, LEARNING_RATE = 512, 96, 5e-4


def our_steps(device: torch.device, batch: int, steps: int) -> Callable[[], object]:
    """Return a function that trains for some steps, from bytes on the host as a run does."""
    scans = np.random.default_rng(0).integers(0, 70, (2 * batch, 4, 224, 224), np.uint8)
    vae = PaperVae(LATENT_SIZE, 0.09, 1, torch.linspace(0.1, 0.9, 256)).to(device)
    trainer = training.Trainer(
        vae,
        lambda indices: (upload([scans[index] for index in indices.tolist()], device),),
        len(scans),
        training.Schedule(100, steps, batch, LEARNING_RATE, 0, seed=0),
    )
    return lambda: trainer.run_epoch(lambda done: None)


def plain_steps(device: torch.device, batch: int, steps: int) -> Callable[[], object]:
    """The same in plain PyTorch, with its images already grey and on the device."""
    images = torch.rand(batch, 4, 224, 224, device=device)
    vae = LiteralVae(LATENT_SIZE).to(device)
    optimiser = torch.optim.Adam(vae.parameters(), LEARNING_RATE)

    def train() -> float:
        for _ in range(steps):
            optimiser.zero_grad()
            loss = vae(images)[1]
            loss.backward()
            optimiser.step()
        return float(loss.detach())

    return train


def step(bench: Bench) -> Iterator[Row]:
    cpu, batch = torch.device("cpu"), bench.size(BATCH, least=4)
    theirs = bench.best(plain_steps(cpu, batch, 1), 2)
    work = f"A step of the `paper` VAE, batch {batch}"
    if has_bfloat16(cpu):
        ours = bench.best(our_steps(cpu, batch, 1))
        yield versus(f"{work}, with bf16", ours, "Plain PyTorch", theirs, 5)
    with patch.object(training, "half_precision", lambda device: nullcontext()):
        ours = bench.best(our_steps(cpu, batch, 1))
    yield versus(f"{work}, without bf16", ours, "Plain PyTorch", theirs, 2.5)
