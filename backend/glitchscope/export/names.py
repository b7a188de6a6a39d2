"""Users' text, made safe for a spreadsheet cell or a file name."""

import re
import unicodedata

from glitchscope.runs.selection import Selection

# The apostrophe is guarded too, or a name that starts with one could not be told from a guard.
_GUARDED = tuple("=+-@\t\r'")


def guard(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.startswith(_GUARDED) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_GUARDED) else text


def tag(selection: Selection) -> str:
    """Name a selection in A-Z, 0-9 and _, which is all that LIGO-T050017 file names allow."""
    chosen = selection.model_dump(exclude_defaults=True, exclude={"run", "ifo"})
    if not chosen:
        return "ALL"
    if len(selection.family) == 1 and not selection.unlabelled:
        plain = unicodedata.normalize("NFKD", selection.family[0]).encode("ascii", "ignore")
        return "_".join(re.findall(r"[A-Z0-9]+", plain.decode().upper()))[:40] or "FAMILY"
    if len(selection.cluster) == 1:
        return f"CLUSTER_{selection.cluster[0]}"
    return "SELECTION"


def file_name(selection: Selection, kind: str, ending: str = "") -> str:
    """Return a name such as `glitchscope-blip-segments.xml`."""
    return f"glitchscope-{tag(selection).lower()}-{kind}{ending}"


def describe(selection: Selection) -> str:
    """Put a selection in words, on one line."""
    given = selection.model_dump(exclude_defaults=True, exclude={"ids"})
    parts = [
        f"{name} = {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in given.items()
    ]
    if selection.ids is not None:
        parts.append(f"{len(selection.ids):,} chosen by id")
    return " ".join("; ".join(parts).split()) or "all glitches"
