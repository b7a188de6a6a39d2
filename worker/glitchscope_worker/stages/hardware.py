"""Where torch computes."""

import torch

from glitchscope.errors import UserError
from glitchscope.settings import Settings


def choose_device(settings: Settings) -> torch.device:
    if settings.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(settings.device)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(f"GLITCHSCOPE_DEVICE is {settings.device}, but torch sees no such GPU.")
    return device
