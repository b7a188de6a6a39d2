"""Train the VAE, and embed the glitches that it learnt from."""

import math
import time

import numpy as np
import torch
from sqlalchemy.orm import Session
from torch import Tensor

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.tables import Dataset, Embedding, Model, Run
from glitchscope.errors import UserError
from glitchscope.parameters.learning import ModelParameters
from glitchscope.scanformat import RECONSTRUCTIONS_FILE
from glitchscope_worker.science.learning.default import DefaultVae, Profiles
from glitchscope_worker.science.learning.training import Schedule, Trainer
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.learning import embedding_rows, to_learn
from glitchscope_worker.stages.networks import (
    WEIGHTS_FILE,
    input_file,
    load_tensors,
    paper_vae,
    save_tensors,
)
from glitchscope_worker.stages.store import ScanReader

EXAMPLES = 12


def run(context: Context) -> None:
    began, resumed = time.monotonic(), bool(context.task.checkpoint)
    device = choose_device(context.catalog.settings)
    p = ModelParameters.among(context.job.parameters)
    with context.catalog.session() as session:
        new_run = context.run(session)
        dataset = new_run.dataset
        points, places = to_learn(session, context.home, new_run)
        triggers = points.trigger[places].tolist()
        scans = ScanReader(session, context.home, triggers, input_file(p), device)
        warm = (
            _earlier_model(session, new_run) if context.job.parameters.get("warm_start") else None
        )
    torch.manual_seed(p.seed)
    torch.backends.cudnn.deterministic = True
    trainer = _trainer(p, dataset, scans)
    if warm and not resumed:
        trainer.vae.load_state_dict(load_tensors(context.home / warm.path / WEIGHTS_FILE))
    _train(context, trainer)

    latents = trainer.embed(torch.arange(len(scans)))
    examples = _varied(latents, trainer.test if len(trainer.test) >= EXAMPLES else trainer.train)
    folder = context.folder("models")
    save_tensors(trainer.vae.state_dict(), folder / WEIGHTS_FILE)
    np.save(folder / RECONSTRUCTIONS_FILE, trainer.reconstruct(torch.tensor(examples)))
    path = context.publish(folder)
    with context.finish() as (session, job, task):
        model = Model(
            dataset_id=dataset.id,
            parameters=p.model_dump() | ({"warm_start_model": warm.id} if warm else {}),
            path=path,
            losses=job.losses,
            examples=points.id[places[examples]].tolist(),
            glitches=len(scans),
            seconds=None if resumed else time.monotonic() - began,
        )
        context.run(session).model = model
        session.add(model)
        session.flush()
        insert_rows(session, Embedding, embedding_rows(model.id, triggers, latents.cpu().numpy()))
        checkpoint, task.checkpoint = task.checkpoint, None
    _discard(context, checkpoint)


def _earlier_model(session: Session, new_run: Run) -> Model:
    model = session.get_one(Run, new_run.parent_id).model
    if model is None:
        raise UserError(f"Run {new_run.parent_id}, which the warm start needs, has been deleted.")
    return model


def _trainer(p: ModelParameters, dataset: Dataset, scans: ScanReader) -> Trainer:
    count, default = len(scans), p.recipe == "default"
    schedule = Schedule(
        p.epochs, p.steps(count), p.batch_size, p.learning_rate, p.test_fraction, p.seed, default
    )
    if not default:
        return Trainer(paper_vae(p, dataset).to(scans.device), scans, count, schedule)
    profiles = Profiles(scans, count)
    vae = DefaultVae(p.latent_size, p.kl_weight, scans.shape[0], profiles.all.mean(0))
    return Trainer(vae.to(scans.device), profiles, count, schedule, profiles.rarity())


def _train(context: Context, trainer: Trainer) -> None:
    """Run the epochs that are left, publishing a checkpoint and the loss after each."""
    if context.task.checkpoint:
        trainer.restore(load_tensors(context.home / context.task.checkpoint))
    steps = trainer.schedule.epochs * trainer.steps_per_epoch
    while trainer.epoch < trainer.schedule.epochs:
        train, test = trainer.run_epoch(lambda done: context.progress(done, steps))
        if not math.isfinite(train + (test or 0)):
            raise UserError(f"Training diverged in epoch {trainer.epoch}. Lower learning_rate.")
        file = context.folder("checkpoints") / f"epoch-{trainer.epoch}.safetensors"
        save_tensors(trainer.state(), file)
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


def _discard(context: Context, checkpoint: str | None) -> None:
    if checkpoint:
        path = context.home / checkpoint
        path.unlink(missing_ok=True)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
