"""What can be asked of an export. The command line and the API share it, so it stays light."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

TableFormat = Literal["csv", "tsv", "parquet", "hdf5"]
SegmentFormat = Literal["segwizard", "ligolw", "dqsegdb"]

# The first ending of each format is the one that our own file names get.
ENDINGS: dict[str, tuple[str, ...]] = {
    "csv": (".csv",),
    "tsv": (".tsv",),
    "parquet": (".parquet", ".pq"),
    "hdf5": (".h5", ".hdf5", ".hdf"),
    "segwizard": (".txt",),
    "ligolw": (".xml", ".xml.gz"),
    "dqsegdb": (".json",),
    "report": (".html", ".htm"),
    "hveto": (),
}


class Padding(BaseModel):
    """How glitches become segments."""

    model_config = ConfigDict(allow_inf_nan=False)

    before: float = Field(0.1, ge=0, le=3600, description="Seconds to add before each glitch.")
    after: float = Field(0.1, ge=0, le=3600, description="Seconds to add after each glitch.")
    around: Literal["extent", "peak"] = Field(
        "extent", description="Pad the glitch from its first tile to its last, or only its peak."
    )
    whole_seconds: bool = Field(False, description="Round segments outward to whole GPS seconds.")
