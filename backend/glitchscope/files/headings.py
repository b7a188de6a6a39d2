"""Find the line that heads a table of text, and what separates its cells."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

SEPARATORS = ("\t", ";", ",", " ")
_UNIT = re.compile(r"\s*[\[(]\s*(s|secs?|seconds|hz|gps|gps[ ,]*s|-|)\s*[\])]", re.I)
_ONE_TIME = re.compile(
    r"(GPS[\s:=]*)?(\d+|\d{1,3}(,\d{3}){2,})(\.\d*)?|\d{4}[-/]\d\d[-/]\d\d[ T]\d+:[^,;\t]*", re.I
)
_NUMBER = re.compile(r"(GPS)?[\s:=\"'+-]*\.?\d[\d.,eE+\s\"-]*|nan|", re.I)


@dataclass(frozen=True)
class Layout:
    """`headings` are as written. They are empty strings if the table has none."""

    separator: str
    headings: list[str]
    first_row: int  # counted from 0 among the file's lines
    strange_header: bool = False  # it has one, but with none of the headings that are needed


def simplified(heading: str) -> str:
    """Return a heading without its case, its separators, or a unit that is ours anyway."""
    return re.sub(r"[\W_]+", "", _UNIT.sub("", unicodedata.normalize("NFKC", heading)).casefold())


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield the cells of each row, and none for a comment."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_layout(
    lines: Sequence[str], known: Collection[str], keys: Collection[str]
) -> Layout | None:
    """Return the layout under the line that has most `known` headings, one of `keys` among them.

    If no line has, return that of the first row of numbers, if there is one.
    """
    best, most = None, 0
    for index, line in enumerate(lines):
        for separator in SEPARATORS:
            headings = _headings(line, separator, known)
            names = set(map(simplified, headings))
            count = len(names.intersection(known)) if names.intersection(keys) else 0
            if separator == " " and not _fits(lines[index + 1 :], len(headings)):
                continue  # a title, such as "GPS times of the blips"
            wider = best and best.first_row <= index and len(headings) > len(best.headings)
            if count > most or (count == most and wider):
                best, most = Layout(separator, headings, index + 1), count
    bare = _bare_numbers(lines)
    if bare and bare.separator == " " and (best is None or len(best.headings) == 1):
        # Omicron prints each column's heading as a comment line of its own.
        listed = [line.strip("# \r\n") for line in lines[: bare.first_row] if line.startswith("#")]
        listed = listed[-len(bare.headings) :]
        if len(listed) == len(bare.headings) and set(map(simplified, listed)).intersection(keys):
            return Layout(" ", listed, bare.first_row)
    if best and len(best.headings) == 1:
        return Layout("\t", best.headings, best.first_row)  # so that no comma parts a number
    if best or not bare:
        return best
    above = next((line for line in reversed(lines[: bare.first_row]) if line.strip()), "")
    headings = _headings(above, bare.separator, known)
    recognised = any(simplified(heading) in known for heading in headings)
    titled = not recognised and (is_remark(above) or len(headings) == 1)
    return replace(bare, strange_header=len(headings) == len(bare.headings) and not titled)


def is_remark(line: str) -> bool:
    return line.lstrip().startswith(("#", "```")) or not line.strip()


def _headings(line: str, separator: str, known: Collection[str]) -> list[str]:
    line = line.strip("\r\n").lstrip("#% ")
    if separator != " ":
        return next(split([line], separator), [])
    words: list[str] = []
    for word in next(split([re.sub(r"\s*([\[(]).*?([\])])", _glue, line)], " "), []):
        if words and simplified(word) and simplified(words[-1] + word) in known:
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words


def _glue(unit: re.Match[str]) -> str:
    return unit[0].replace(" ", "")


def _fits(lines: Sequence[str], width: int) -> bool:
    rows = [line for line in lines if not is_remark(line) and re.search(r"\d", line)]
    return not rows or len(next(split(rows[:1], " "))) == width


def _bare_numbers(lines: Sequence[str]) -> Layout | None:
    for index, line in enumerate(lines):
        if is_remark(line) or not re.search(r"\d", line):
            continue
        text = line.partition("#")[0].strip()
        if _ONE_TIME.fullmatch(text):
            return Layout(";", [""], index)
        spaced = re.search(r"\d +[\d.+-]", text)
        separator = next((s for s in ";\t" if s in text), " " if spaced else ",")
        separator = " " if separator == "\t" else separator
        cells = next(split([text.rstrip(separator)], separator))
        if all(_NUMBER.fullmatch(cell) for cell in cells):
            return Layout(separator, [""] * len(cells), index)
    return None
