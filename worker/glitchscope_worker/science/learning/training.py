"""Train a VAE, an epoch at a time, on scans that need not fit in memory."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.learning.vae import Vae, half_precision
from glitchscope_worker.science.neighbours import nearest_neighbours

# Returns the scans at some indices.
Loader = Callable[[Sequence[int]], NDArray[np.uint8]]


@dataclass(frozen=True)
class Schedule:
    """How to train.

    With `steps_per_epoch` of None an epoch is one pass over the training set. `anneal` warms the
    learning rate up and then lets it fall to zero. `favour_rare` draws glitches more often the
    fewer like them there are.
    """

    epochs: int
    steps_per_epoch: int | None
    batch_size: int
    learning_rate: float
    test_fraction: float
    seed: int
    anneal: bool = False
    favour_rare: bool = False


class Trainer:
    def __init__(
        self, vae: Vae, load: Loader, count: int, schedule: Schedule, device: torch.device
    ) -> None:
        self.vae = vae.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.load, self.count, self.schedule, self.device = load, count, schedule, device
        order = torch.randperm(count, generator=torch.Generator().manual_seed(schedule.seed))
        held_out = round(count * schedule.test_fraction)
        self.test, self.train = order[:held_out], order[held_out:]
        self.batch_size = min(schedule.batch_size, len(self.train))
        self.steps_per_epoch = schedule.steps_per_epoch or math.ceil(
            len(self.train) / self.batch_size
        )
        self.optimiser = torch.optim.Adam(vae.parameters(), schedule.learning_rate, fused=True)
        self.weights = torch.ones(len(self.train))
        self.epoch = 0

    def run_epoch(self, on_step: Callable[[int], None]) -> tuple[float, float | None]:
        """Train for an epoch and return the train and test loss. `on_step` gets the steps done."""
        # Each epoch has its own random numbers, so a resumed run ends where an unbroken one would.
        torch.manual_seed(
            int(np.random.SeedSequence([self.schedule.seed, self.epoch]).generate_state(1)[0])
        )
        if self.schedule.favour_rare and self.epoch and self.epoch % 4 == 0:
            self.weights = rarity(self.embed(self.train)).cpu()
        self.vae.train()
        total = torch.zeros((), device=self.device)
        for step, batch in enumerate(self._batches(), self.epoch * self.steps_per_epoch):
            self.optimiser.param_groups[0]["lr"] = self._learning_rate(step)
            with half_precision(self.device):
                loss = self.vae.loss(self._scans(batch))
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            total += loss.detach()
            on_step(step + 1)
        self.epoch += 1
        return float(total) / self.steps_per_epoch, self._test_loss()

    def embed(self, indices: Tensor) -> Tensor:
        """Return the latents of the glitches at `indices`."""
        self.vae.eval()
        with torch.no_grad(), half_precision(self.device):
            return torch.cat(
                [self.vae.embed(self._scans(part)) for part in indices.split(self.batch_size)]
            )

    def reconstruct(self, indices: Tensor) -> NDArray[np.uint8]:
        """Return inputs beside outputs, (glitches, 2, panels, rows, columns) from 0 to 255."""
        self.vae.eval()
        with torch.no_grad():
            pairs = torch.stack(self.vae.reconstruct(self._scans(indices)), 1)
        return (pairs * 255).round().byte().cpu().numpy()

    def state(self) -> dict[str, Tensor]:
        """Return what `restore` needs to carry on from the end of this epoch."""
        state = {f"vae.{name}": value for name, value in self.vae.state_dict().items()}
        for index, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"adam.{index}.{name}": value for name, value in moments.items()}
        return {**state, "weights": self.weights, "epoch": torch.tensor(self.epoch)}

    def restore(self, state: dict[str, Tensor]) -> None:
        self.vae.load_state_dict(
            {k.removeprefix("vae."): v for k, v in state.items() if k.startswith("vae.")}
        )
        saved = self.optimiser.state_dict()
        for index, parameter in enumerate(self.vae.parameters()):
            # Fused Adam needs each moment laid out in memory like its parameter.
            saved["state"][index] = {"step": state[f"adam.{index}.step"]} | {
                name: torch.empty_like(parameter).copy_(state[f"adam.{index}.{name}"])
                for name in ("exp_avg", "exp_avg_sq")
            }
        self.optimiser.load_state_dict(saved)
        self.weights, self.epoch = state["weights"], int(state["epoch"])

    def _batches(self) -> Iterator[Tensor]:
        waiting: list[Tensor] = []
        for _ in range(self.steps_per_epoch):
            if self.schedule.favour_rare:
                yield self.train[torch.multinomial(self.weights, self.batch_size)]
                continue
            if not waiting:  # batches of nearly equal size, so that none is too small to normalise
                shuffled = self.train[torch.randperm(len(self.train))]
                waiting = list(shuffled.tensor_split(math.ceil(len(shuffled) / self.batch_size)))
            yield waiting.pop()

    def _learning_rate(self, step: int) -> float:
        if not self.schedule.anneal:
            return self.schedule.learning_rate
        along = (step + 0.5) / (self.schedule.epochs * self.steps_per_epoch)
        return self.schedule.learning_rate * min(along / 0.05, (1 + math.cos(math.pi * along)) / 2)

    def _test_loss(self) -> float | None:
        # A short epoch should not spend longer testing than training.
        test = self.test[: self.steps_per_epoch * self.batch_size]
        if not len(test):
            return None
        self.vae.eval()
        with torch.no_grad(), half_precision(self.device):
            parts = test.tensor_split(math.ceil(len(test) / self.batch_size))
            return sum(float(self.vae.loss(self._scans(part))) * len(part) for part in parts) / len(
                test
            )

    def _scans(self, indices: Tensor) -> Tensor:
        return torch.from_numpy(self.load(indices.tolist())).to(self.device)


def rarity(latents: Tensor) -> Tensor:
    """Return a weight for each latent that is greater where there are few like it."""
    return nearest_neighbours(latents, 10)[0].mean(1).square() + 1e-6
