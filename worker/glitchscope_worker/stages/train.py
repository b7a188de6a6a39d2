"""Train the VAE, and embed every glitch."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.tables import Dataset, Embedding, Model
from glitchscope.errors import UserError
from glitchscope.parameters.learning import ModelParameters
from glitchscope.scanformat import IMAGES_FILE, RECONSTRUCTIONS_FILE, SCAN_SIZE, VIEWS_FILE
from glitchscope.viridis import LUMA
from glitchscope_worker.science.learning.default import DefaultVae, Profiles
from glitchscope_worker.science.learning.paper import PaperVae
from glitchscope_worker.science.learning.training import Schedule, Trainer
from glitchscope_worker.science.neighbours import nearest_neighbours
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.store import ScanReader

FORMAT = "1"
EXAMPLES = 12
NOVELTY_NEIGHBOURS = 10


def run(context: Context) -> None:
    device = choose_device(context.catalog.settings)
    p = ModelParameters.among(context.job.parameters)
    with context.catalog.session() as session:
        dataset = context.run(session).dataset
        scans = ScanReader(
            session,
            context.home,
            dataset.id,
            IMAGES_FILE if p.recipe == "paper" else VIEWS_FILE,
            device,
        )
    count = len(scans.trigger_ids)
    torch.manual_seed(p.seed)
    torch.backends.cudnn.deterministic = True
    trainer = (_paper if p.recipe == "paper" else _default)(p, dataset, scans)
    _train(context, trainer)

    latents = trainer.embed(torch.arange(count))
    novelty = nearest_neighbours(latents, NOVELTY_NEIGHBOURS)[0].mean(1)
    examples = _varied(latents, trainer.test if len(trainer.test) >= EXAMPLES else trainer.train)
    folder = context.folder("models")
    _save(trainer.vae.state_dict(), folder / "weights.safetensors")
    np.save(folder / RECONSTRUCTIONS_FILE, trainer.reconstruct(torch.tensor(examples)))
    path = context.publish(folder)
    with context.finish() as (session, job, task):
        model = Model(
            dataset_id=dataset.id,
            parameters=p.model_dump(),
            path=path,
            losses=job.losses,
            examples=[scans.glitch_ids[index] for index in examples],
        )
        context.run(session).model = model
        session.add(model)
        session.flush()
        columns = zip(
            scans.trigger_ids, novelty.tolist(), latents.cpu().numpy().astype("<f4"), strict=True
        )
        rows = [
            {"model_id": model.id, "trigger_id": t, "novelty": n, "latent": z.tobytes()}
            for t, n, z in columns
        ]
        insert_rows(session, Embedding, rows)
        checkpoint, task.checkpoint = task.checkpoint, None
    _discard(context, checkpoint)


def _default(p: ModelParameters, dataset: Dataset, views: ScanReader) -> Trainer:
    count = len(views.trigger_ids)
    profiles = Profiles(views, count)
    vae = DefaultVae(p.latent_size, p.kl_weight, views.shape[0], profiles.all.mean(0))
    steps = p.steps_per_epoch or round(np.clip(math.sqrt(count), 40, 200))
    schedule = replace(_schedule(p), steps_per_epoch=steps, anneal=True)
    return Trainer(vae.to(views.device), profiles, count, schedule, profiles.rarity())


def _paper(p: ModelParameters, dataset: Dataset, scans: ScanReader) -> Trainer:
    common = math.log(dataset.f_common / dataset.f_min) / math.log(dataset.f_max / dataset.f_min)
    greys = torch.from_numpy(LUMA)
    vae = PaperVae(p.latent_size, p.time_shift, p.kl_weight, greys, int(common * SCAN_SIZE))
    return Trainer(vae.to(scans.device), scans, len(scans.trigger_ids), _schedule(p))


def _schedule(p: ModelParameters) -> Schedule:
    return Schedule(
        p.epochs, p.steps_per_epoch, p.batch_size, p.learning_rate, p.test_fraction, p.seed
    )


def _train(context: Context, trainer: Trainer) -> None:
    """Run the epochs that are left, publishing a checkpoint and the loss after each."""
    if context.task.checkpoint:
        trainer.restore(load_file(context.home / context.task.checkpoint))
    steps = trainer.schedule.epochs * trainer.steps_per_epoch
    while trainer.epoch < trainer.schedule.epochs:
        train, test = trainer.run_epoch(lambda done: context.progress(done, steps))
        if not math.isfinite(train + (test or 0)):
            raise UserError(f"Training diverged in epoch {trainer.epoch}. Lower learning_rate.")
        file = context.folder("checkpoints") / f"epoch-{trainer.epoch}.safetensors"
        _save(trainer.state(), file)
        path = context.publish(file)
        with context.write() as (_, job, task):
            earlier, task.checkpoint = task.checkpoint, path
            job.losses = [*job.losses, {"epoch": trainer.epoch, "train": train, "test": test}]
        _discard(context, earlier)


def _varied(latents: Tensor, candidates: Tensor) -> list[int]:
    """Pick glitches that are far apart, so that the examples are not all of one family."""
    points = latents[candidates]
    chosen, nearest = [], torch.full_like(points[:, 0], torch.inf)
    for _ in range(EXAMPLES):
        index = int(nearest.argmax())
        chosen.append(int(candidates[index]))
        nearest = torch.minimum(nearest, (points - points[index]).norm(dim=1))
        nearest[index] = -1
    return chosen


def _save(tensors: dict[str, Tensor], path: Path) -> None:
    save_file(
        {name: tensor.cpu().contiguous() for name, tensor in tensors.items()},
        path,
        {"format": FORMAT},
    )


def _discard(context: Context, checkpoint: str | None) -> None:
    if checkpoint:
        path = context.home / checkpoint
        path.unlink(missing_ok=True)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
