"""The fixed first layer of the default recipe: a glitch's shape, without what varies in a family.

Glitches of one family differ in when their parts come, in pitch and in loudness. A network left
to itself spends its latents on just those differences, and needs many examples to see past them.
A family of 27 has too few, so they are taken out beforehand:

- Sorting each row's pixels in time leaves how long the glitch is how loud at each frequency.
- Sorting those in frequency leaves how wide it is, and for how long.
- The logarithm and a unit length leave only a trace of loudness.

Pitch, the spectrum around it and the direction of any sweep are added back with small weights.
"""

import torch
from torch import Tensor
from torch.nn import functional

from glitchscope.scanformat import STEPS_PER_E_FOLD, VIEW_SIZE
from glitchscope_worker.science.kernels import ascending

# Levels are ln(1 + energy). One noise pixel in five passes FLOOR, and one in 250 SIGNIFICANT.
FLOOR = 1.2
SIGNIFICANT = 2.2
CERTAIN = 2.9
COMPRESSION = 0.7

# Beside the shape, which has length 1.
SPECTRUM_WEIGHT = 0.3
PITCH_WEIGHT = 1.4  # across the whole frequency axis
SWEEP_WEIGHT = 0.25

# The loudest pixel, the second, the next two, the next four, and so on.
_RANK_WIDTHS = torch.tensor([1, 1, 2, 4, 8, 16, 32])
# Rows from the glitch's pitch at which its spectrum is sampled.
_SPECTRUM_OFFSETS = 10 * torch.sinh(0.3 * torch.arange(-6, 7))


def profile(views: Tensor) -> Tensor:
    """Turn bytes (glitches, planes, durations, rows, columns) into (glitches, features)."""
    excess = clean(views)
    durations = _by_rank(excess)  # (glitches, planes, durations, rows, ranks)
    loudest = durations[..., 0].amax((1, 2))
    bright = (loudest - loudest.amax(1, keepdim=True) / 2).clamp_min(0)
    rows = torch.arange(VIEW_SIZE, device=views.device, dtype=torch.float32)
    pitch = (bright @ rows / bright.sum(1).clamp_min(1e-9))[:, None]

    # A rank that stands for more pixels counts for more, but not for all of them.
    weight = _RANK_WIDTHS.to(views.device) ** 0.4
    shape = _by_rank(durations.mT) ** COMPRESSION * weight * weight[:, None]
    spectrum = (_around(pitch, rows) @ durations.movedim(3, 1).flatten(2)) ** COMPRESSION
    spectrum = spectrum.unflatten(2, (-1, len(weight))) * weight
    parts = (
        functional.normalize(shape.flatten(1)),
        SPECTRUM_WEIGHT * functional.normalize(spectrum.flatten(1)),
        PITCH_WEIGHT * pitch / VIEW_SIZE,
        SWEEP_WEIGHT * _sweep(excess, rows),
    )
    return torch.cat(parts, 1)


def clean(views: Tensor) -> Tensor:
    """Return the level above the noise floor, dimmed in rows and columns with nothing significant.

    The faint parts of a glitch are kept that way, since they lie in line with its bright parts.
    """
    level = views.float().div_(STEPS_PER_E_FOLD)
    rows = _gate(level.amax(4).amax((1, 2))[:, None], reach=1, least=0.1)
    columns = _gate(level.amax(3).amax(1), reach=4, least=0.2)
    level.sub_(FLOOR).clamp_min_(0)
    return level.mul_(rows[:, None, :, :, None]).mul_(columns[:, None, :, None, :])


def _gate(peaks: Tensor, reach: int, least: float) -> Tensor:
    significance = ((peaks - SIGNIFICANT) / (CERTAIN - SIGNIFICANT)).clamp(0, 1)
    return least + (1 - least) * functional.max_pool1d(significance, 2 * reach + 1, 1, reach)


def _by_rank(values: Tensor) -> Tensor:
    """Replace the last axis by the mean of each group of ranks."""
    means = (torch.eye(len(_RANK_WIDTHS)) / _RANK_WIDTHS).repeat_interleave(_RANK_WIDTHS, 0)
    return ascending(values) @ means.flip(0).to(values.device)


def _around(pitch: Tensor, rows: Tensor) -> Tensor:
    """Return weights (glitches, samples, rows) that average over triangles around the pitch."""
    offsets = _SPECTRUM_OFFSETS.to(rows.device)
    widths = torch.gradient(offsets)[0][:, None]
    return (1 - ((pitch + offsets)[..., None] - rows).abs() / widths).clamp_min(0) / widths


def _sweep(excess: Tensor, axis: Tensor) -> Tensor:
    """Return the correlation of frequency with time: near 1 for a rising tone, 0 for a blip."""
    mass = (excess - (SIGNIFICANT - FLOOR)).clamp_min_(0)
    mass /= mass.sum((3, 4), keepdim=True).clamp_min(1e-12)
    powers = torch.stack([axis**0, axis, axis**2], 1)
    moments = powers.T @ (mass @ powers)  # [..., i, j] is the mean of row^i column^j
    row, column = moments[..., 1, 0], moments[..., 0, 1]
    # A pixel's own width keeps a thin line from seeming to lean.
    spread = (moments[..., 2, 0] - row**2 + 1) * (moments[..., 0, 2] - column**2 + 1)
    return ((moments[..., 1, 1] - row * column) / spread.sqrt()).mean((1, 2))[:, None]
