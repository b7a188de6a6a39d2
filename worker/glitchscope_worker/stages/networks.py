"""Build each recipe's VAE, and keep its weights."""

import math
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from sqlalchemy.orm import Session
from torch import Tensor

from glitchscope.catalog.tables import Dataset, Model
from glitchscope.parameters.learning import ModelParameters
from glitchscope.scanformat import IMAGES_FILE, SCAN_SIZE, VIEWS_FILE, check_version
from glitchscope.viridis import LUMA
from glitchscope_worker.science.learning.default import DefaultVae
from glitchscope_worker.science.learning.paper import PaperVae
from glitchscope_worker.science.learning.profile import profile
from glitchscope_worker.stages.store import ScanReader

FORMAT = 1
WEIGHTS_FILE = "weights.safetensors"
_BATCH = 32


def input_file(p: ModelParameters) -> str:
    return IMAGES_FILE if p.recipe == "paper" else VIEWS_FILE


def paper_vae(p: ModelParameters, dataset: Dataset) -> PaperVae:
    common = math.log(dataset.f_common / dataset.f_min) / math.log(dataset.f_max / dataset.f_min)
    greys = torch.from_numpy(LUMA)
    return PaperVae(p.latent_size, p.time_shift, p.kl_weight, greys, int(common * SCAN_SIZE))


@torch.no_grad()
def embed(
    session: Session, home: Path, model: Model, triggers: list[int], device: torch.device
) -> Tensor:
    """Return the latents that a trained model gives some triggers' scans."""
    p = ModelParameters.among(model.parameters)
    scans = ScanReader(session, home, triggers, input_file(p), device)
    weights = load_tensors(home / model.path / WEIGHTS_FILE)
    vae = (
        paper_vae(p, session.get_one(Dataset, model.dataset_id))
        if p.recipe == "paper"
        else DefaultVae(p.latent_size, p.kl_weight, scans.shape[0], weights["centre"])
    )
    vae.load_state_dict(weights)
    vae.to(device).eval()
    latents = []
    for part in torch.arange(len(triggers)).split(_BATCH):
        # Batches of one size, or a glitch's latent would be rounded by the company it is in.
        (batch,) = scans(part[torch.arange(_BATCH) % len(part)])
        latents.append(vae.embed((batch if p.recipe == "paper" else profile(batch),))[: len(part)])
    return torch.cat(latents)


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    plain = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    save_file(plain, path, {"format": str(FORMAT)})


def load_tensors(path: Path) -> dict[str, Tensor]:
    with safe_open(path, "pt") as file:
        check_version(file.metadata().get("format"), FORMAT, "weights")
    return load_file(path)
