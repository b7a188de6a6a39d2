"""Tell a detector from a channel, a table's cell or a file's name."""

import re
import unicodedata

UNKNOWN_DETECTOR = "X1"
_SITES = {
    "HANFORD": "H1",
    "LHO": "H1",
    "LIVINGSTON": "L1",
    "LLO": "L1",
    "VIRGO": "V1",
    "KAGRA": "K1",
    "GEO": "G1",
    "GEO600": "G1",
}


def detector_named(text: str) -> str | None:
    """Return the detector of `K1`, `kagra` or `K1:DAC-STRAIN_C20`."""
    word = unicodedata.normalize("NFKC", text).partition(":")[0].strip(" .").upper()
    word = word.removeprefix("LIGO").strip(" -_")
    return word if re.fullmatch("[A-Z][A-Z0-9]", word) else _SITES.get(word)


def detector_in_name(name: str) -> str | None:
    """Return the one detector that a file's name mentions."""
    found = set(re.findall(r"(?<![^\W_])[GHKLV][12](?![^\W_])", name))
    return found.pop() if len(found) == 1 else None


def is_strain(channel: str) -> bool:
    return bool(re.search(r"STRAIN|:h_|:Hrec", channel, re.IGNORECASE))
