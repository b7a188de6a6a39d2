"""What a file may hold, from its name."""

import re
from typing import Literal

Kind = Literal["hdf5", "frames", "text", "list", "triggers", "table", "segments", "image"]

PNG_NAME = re.compile(
    r"(?P<ifo>[A-Z]\d)_(?P<id>.+)_spectrogram_(?P<duration>\d+(\.\d+)?)\.png", re.I
)
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "hdf5": (".hdf5", ".h5", ".hdf"),  # strain, Omicron's triggers or Gravity Spy's training set
    "frames": (".gwf",),
    "text": (".txt.gz", ".txt"),  # GWOSC's strain, or a table
    "list": (".lcf", ".cache", ".ffl"),
    "triggers": (".root", ".xml", ".xml.gz"),
    "table": (".csv", ".tsv", ".dat", ".parquet", ".csv.gz", ".tsv.gz"),
    "segments": (".json", ".seg"),
}


def kind_of(name: str) -> Kind | None:
    if PNG_NAME.fullmatch(name):
        return "image"
    return next((kind for kind, ends in SUFFIXES.items() if name.lower().endswith(ends)), None)
