"""How figures look, and how they become files."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

WIDTH = 7.0  # inches: the text of a two-column journal
GREY, INK = "#8b919c", "#20242b"

# The page's palette. A test compares the two.
PALETTE = "#3f90da #ffa90e #bd1f01 #92dadd #832db6 #b9ac70 #e76300 #009e73 #783cff #a96b59".split()  # noqa: SIM905
SHADES = [0, -0.35, 0.45, -0.18, 0.22]

# For names in Japanese, Chinese or Korean, which matplotlib's own font lacks.
_FALLBACKS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic", "Arial Unicode MS")
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # a family may be called $x$
    "pdf.fonttype": 42,  # journals refuse type 3
}
_DRAWING = Lock()  # matplotlib's settings and fonts are shared by all of the server's threads


def palette_colour(place: int) -> str:
    shade = SHADES[place // len(PALETTE) % len(SHADES)]
    values = bytes.fromhex(PALETTE[place % len(PALETTE)][1:])
    return (
        "#"
        + bytes(math.floor(v + shade * (255 - v if shade > 0 else v) + 0.5) for v in values).hex()
    )


@contextmanager
def drawing() -> Iterator[None]:
    installed = set(fontManager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]
    with _DRAWING, style.context(["default", _STYLE | {"font.family": fonts}]):
        yield


def new_figure(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def plain_log(axis: Any) -> None:
    """Label a log axis 10, 30, 100, and not with powers, which need math text."""
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 100 else (1, 3) if high / low > 10 else (1, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def mark_simulated(figure: Figure) -> None:
    figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=7, color="#8a5a00")


def save(figure: Figure, file_format: str, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a glyph that no font has
        figure.savefig(buffer, format=file_format, dpi=dpi)
    figure.set_layout_engine("none")  # laid out once, and the same in every format
    return buffer.getvalue()
