"""Train a VAE, an epoch at a time, on scans that need not fit in memory."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.batching import ahead, batch_size, in_batches, needing_memory
from glitchscope_worker.science.learning.vae import Batch, Loader, Vae, half_precision


@dataclass(frozen=True)
class Schedule:
    """How to train.

    With `steps_per_epoch` of None an epoch is one pass over the training set. `anneal` warms the
    learning rate up and then lets it fall to zero.
    """

    epochs: int
    steps_per_epoch: int | None
    batch_size: int
    learning_rate: float
    test_fraction: float
    seed: int
    anneal: bool = False


class Trainer:
    """Trains on `count` glitches. Given `weights`, it draws them in proportion to those."""

    def __init__(
        self, vae: Vae, load: Loader, count: int, schedule: Schedule, weights: Tensor | None = None
    ) -> None:
        self.vae = vae.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.load, self.schedule, self.weights = load, schedule, weights
        self.device = next(vae.parameters()).device
        order = torch.randperm(count, generator=torch.Generator().manual_seed(schedule.seed))
        held_out = round(count * schedule.test_fraction)
        self.test, self.train = order[:held_out], order[held_out:]
        self.steps_per_epoch = schedule.steps_per_epoch or self._steps_in(self.train)
        self.optimiser = torch.optim.Adam(vae.parameters(), schedule.learning_rate, fused=True)
        self.epoch = 0

    @needing_memory("a step of training", "Lower batch_size")
    def run_epoch(self, on_step: Callable[[int], None]) -> tuple[float, float | None]:
        """Train for an epoch and return the train and test loss. `on_step` gets the steps done."""
        # Each epoch has its own random numbers, so a resumed run ends where an unbroken one would.
        torch.manual_seed(
            int(np.random.default_rng([self.schedule.seed, self.epoch]).integers(2**32))
        )
        self.vae.train()
        total = torch.zeros((), device=self.device)
        batches = self._batches(self.train, self.steps_per_epoch)
        for step, batch in enumerate(self._loaded(batches), self.epoch * self.steps_per_epoch):
            self.optimiser.param_groups[0]["lr"] = self._learning_rate(step)
            with half_precision(self.device):
                loss = self.vae.loss(batch)
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            total += loss.detach()
            on_step(step + 1)
        self.epoch += 1
        return float(total) / self.steps_per_epoch, self._test_loss()

    @torch.no_grad()
    def embed(self, indices: Tensor) -> Tensor:
        """Return latents, worked out in float32: bfloat16 is coarser than their spacing."""
        self.vae.eval()
        parts = indices.split(self.schedule.batch_size)
        return torch.cat([self._embed(batch) for batch in self._loaded(parts)])

    def _embed(self, batch: Batch) -> Tensor:
        def embed(some: slice) -> Tensor:
            latents: Tensor = self.vae.embed(tuple(part[some] for part in batch))
            return latents

        return torch.cat(list(in_batches(embed, len(batch[0]), len(batch[0]))))

    @torch.no_grad()
    def reconstruct(self, indices: Tensor) -> NDArray[np.uint8]:
        """Return inputs beside outputs, (glitches, 2, panels, rows, columns) from 0 to 255."""
        self.vae.eval()
        pairs = [torch.stack(self.vae.reconstruct(self.load(one)), 1) for one in indices.split(1)]
        return (torch.cat(pairs) * 255).round().byte().cpu().numpy()

    def state(self) -> dict[str, Tensor]:
        """Return what `restore` needs to carry on from the end of this epoch."""
        state: dict[str, Tensor] = self.vae.state_dict()
        for index, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"adam.{index}.{name}": value for name, value in moments.items()}
        return {**state, "epoch": torch.tensor(self.epoch)}

    def restore(self, state: dict[str, Tensor]) -> None:
        self.vae.load_state_dict({name: state[name] for name in self.vae.state_dict()})
        saved = self.optimiser.state_dict()
        for index, parameter in enumerate(self.vae.parameters()):
            # Fused Adam needs each moment laid out in memory like its parameter.
            saved["state"][index] = {"step": state[f"adam.{index}.step"]} | {
                name: torch.empty_like(parameter).copy_(state[f"adam.{index}.{name}"])
                for name in ("exp_avg", "exp_avg_sq")
            }
        self.optimiser.load_state_dict(saved)
        self.epoch = int(state["epoch"])

    def _loaded(self, batches: Iterable[Tensor]) -> Iterator[Batch]:
        """Load batches ahead of a GPU. A CPU has no core to spare for it."""
        return ahead(self.load, batches, batch_size(self.device, cpu=0, gpu=4))

    def _steps_in(self, indices: Tensor) -> int:
        return math.ceil(len(indices) / self.schedule.batch_size)

    def _batches(self, indices: Tensor, steps: int) -> Iterator[Tensor]:
        if self.weights is not None:
            size = self.schedule.batch_size
            yield from indices[self.weights[indices].multinomial(steps * size, True)].split(size)
            return
        waiting: list[Tensor] = []
        for _ in range(steps):
            if not waiting:  # batches of nearly equal size, so that none is too small to normalise
                shuffled = indices[torch.randperm(len(indices))]
                waiting = list(shuffled.tensor_split(self._steps_in(indices)))
            yield waiting.pop()

    def _learning_rate(self, step: int) -> float:
        if not self.schedule.anneal:
            return self.schedule.learning_rate
        along = (step + 0.5) / (self.schedule.epochs * self.steps_per_epoch)
        return self.schedule.learning_rate * min(along / 0.05, (1 + math.cos(math.pi * along)) / 2)

    @torch.no_grad()
    def _test_loss(self) -> float | None:
        if not len(self.test):
            return None
        self.vae.eval()
        torch.manual_seed(self.schedule.seed)  # the same draws each epoch, for a smooth curve
        # A short epoch should not spend longer testing than training.
        batches = self._batches(self.test, min(self._steps_in(self.test), self.steps_per_epoch))
        with half_precision(self.device):
            return float(torch.stack(list(map(self.vae.loss, self._loaded(batches)))).mean())
