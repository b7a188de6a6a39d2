"""Read what hveto wrote: the winner of each round, and the segments that it vetoed."""

import json
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from glitchscope.errors import UserError
from glitchscope.export.outcomes import SkippedFile
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.folders import ANYWHERE, Folders
from glitchscope.files.hdf5 import check_self_contained
from glitchscope.files.intervals import Intervals, union
from glitchscope.files.segments import read_segments
from glitchscope.files.tables import Columns, read_table

MOST_UNPACKED = 2**30

# A browser adds " (1)" to the name of a file that it has downloaded before.
_VETOES = re.compile(r"([A-Z]\d)-HVETO_VETO_SEGS_ROUND_(\d{1,6})-(\d+)-(\d+)[ (\d)]*\.txt", re.I)
_SUMMARY = re.compile(r"summary-stats.*\.(txt|json)", re.I)
_FLAGS = re.compile(r"([A-Z]\d)-HVETO_SEGMENTS-(\d+)-(\d+)[ (\d)]*\.h5", re.I)
_SUMMARY_COLUMNS = Columns(
    {"round": ("N", "round"), "winner": ("winner", "name")}, keys=("winner",), numbers=("round",)
)
_WANTED = (
    "Give hveto's output folder, or from it summary-stats.json and the files "
    "segments/*-HVETO_VETO_SEGS_ROUND_*.txt. hveto writes none if no channel was significant."
)


@dataclass(frozen=True)
class Round:
    ifo: str
    number: int
    channel: str
    vetoes: Intervals


@dataclass(frozen=True)
class _File:
    name: PurePosixPath  # as the user knows it
    path: Path


@dataclass(frozen=True)
class _Summary:
    file: _File
    winners: dict[int, str]
    analysis: tuple[str, int, int] | None  # detector, start and duration, which only JSON gives


def read_results(
    inputs: Sequence[tuple[str, Path]], folders: Folders = ANYWHERE
) -> tuple[list[Round], list[SkippedFile]]:
    """Read folders, zips and files, each given with the name that the user knows it by.

    `folders` says whether a file may keep its data in another.
    """
    skipped: list[SkippedFile] = []
    with TemporaryDirectory() as scratch:
        files = [file for name, path in inputs for file in _unpack(name, path, Path(scratch))]
        summaries, rounds, used = [], [], set()
        for file in _named(files, _SUMMARY):
            try:
                summaries.append(_read_summary(file))
            except UnreadableError as error:
                skipped.append(SkippedFile(path=str(file.name), reason=error.reason))
        for file in _named(files, _VETOES):
            try:
                check_self_contained(file.path, folders)
                rounds.append(_read_round(file, summaries))
                used.add((rounds[-1].number, rounds[-1].channel))
            except UnreadableError as error:
                skipped.append(SkippedFile(path=str(file.name), reason=error.reason))
        if not rounds:  # this one file says it all, and may have come alone
            for file in _named(files, _FLAGS):
                try:
                    check_self_contained(file.path, folders)
                    rounds += _read_flags(file)
                    used |= {(each.number, each.channel) for each in rounds}
                except UnreadableError as error:
                    skipped.append(SkippedFile(path=str(file.name), reason=error.reason))
    if not rounds:
        cause = f"{skipped[0].path} {skipped[0].reason}." if skipped else "No round was found."
        raise UserError(f"{cause} {_WANTED}")
    for summary in summaries:
        for number, channel in sorted(set(summary.winners.items()) - used):
            reason = f"lists round {number} ({channel}), whose segments are missing"
            skipped.append(SkippedFile(path=str(summary.file.name), reason=reason))
            used.add((number, channel))
    return sorted(rounds, key=lambda each: each.number), skipped


def _named(files: list[_File], pattern: re.Pattern[str]) -> list[_File]:
    return [file for file in files if pattern.fullmatch(file.name.name)]


def _unpack(name: str, path: Path, scratch: Path) -> Iterator[_File]:
    shown = PurePosixPath(name.replace("\\", "/"))
    if path.is_dir():
        for found in ANYWHERE.walk(path):
            if isinstance(found, Path):
                yield _File(shown / found.relative_to(path), found)
        return
    with reading(name):
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                yield _File(shown, path)
                return
        with zipfile.ZipFile(path) as archive:
            listed = {
                shown / m.filename.replace("\\", "/").lstrip("/"): m for m in archive.filelist
            }
            patterns = (_VETOES, _SUMMARY, _FLAGS)
            wanted = {n: m for n, m in listed.items() if any(p.fullmatch(n.name) for p in patterns)}
            if sum(member.file_size for member in wanted.values()) > MOST_UNPACKED:
                raise UnreadableError(name, f"holds over {MOST_UNPACKED >> 30} GB of segments")
            folder = scratch / str(len(list(scratch.iterdir())))
            folder.mkdir()
            for index, (inner, member) in enumerate(wanted.items()):
                with archive.open(member) as source, (folder / str(index)).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                yield _File(inner, folder / str(index))


def _read_summary(file: _File) -> _Summary:
    analysis = None
    with reading(file.path):
        if file.name.suffix.lower() == ".json":
            content = json.loads(file.path.read_bytes())
            start, end = int(content["gpsstart"]), int(content["gpsend"])
            analysis = (content["ifo"].upper(), start, end - start)
            pairs = [(each["round"], each["name"]) for each in content["rounds"]]
        else:
            rows = read_table(file.path, _SUMMARY_COLUMNS).frame
            if "round" not in rows:
                raise UnreadableError(file.path, "has no column headed 'N', for the round")
            pairs = rows[["round", "winner"]].dropna().to_numpy().tolist()
        winners = {int(number): _channel(file, name) for number, name in pairs}
        if len(winners) < len({(number, name) for number, name in pairs}):
            raise UnreadableError(file.path, "gives one round two winners")
    return _Summary(file, winners, analysis)


def _channel(file: _File, name: str) -> str:
    if not (0 < len(name.strip()) <= 200 and name.isprintable()):
        raise UnreadableError(file.path, f"has {name[:200]!a} as a winner, which is no channel")
    return name.strip()


def _read_round(file: _File, summaries: list[_Summary]) -> Round:
    parts = _VETOES.fullmatch(file.name.name)
    assert parts is not None
    ifo, number, start, duration = parts[1].upper(), *map(int, parts.groups()[1:])
    # An output folder that was used twice has the first analysis's rounds, but not its summary.
    known = [s for s in summaries if s.analysis]
    fitting = [s for s in known if s.analysis == (ifo, start, duration)] + [
        s
        for s in summaries
        if not s.analysis
        and not any(k.file.name.parent == s.file.name.parent for k in known)
        and not any(re.match(rf"(?!{ifo})[A-Z]\d:", name) for name in s.winners.values())
    ]
    beside = [s for s in fitting if s.file.name.parent in file.name.parents[:2]]
    winners = {summary.winners.get(number) for summary in beside or fitting}
    if len(winners) > 1:
        raise UnreadableError(file.path, "fits several summaries; import one analysis at a time")
    channel = next(iter(winners), None)
    if channel is None:
        raise UnreadableError(file.path, "has no summary-stats file that names its winner")
    vetoes = union([pair for flag in read_segments(file.path) for pair in flag.active])
    return Round(ifo, number, channel, vetoes)


def _read_flags(file: _File) -> list[Round]:
    rounds = []
    for flag in read_segments(file.path):
        name = re.fullmatch(r"([A-Z]\d):HVT-ROUND_(\d{1,6}):\d+", str(flag.name))
        winner = re.match(r"winner=([^,]+)", str(flag.comment))
        if name and winner:
            rounds.append(Round(name[1], int(name[2]), _channel(file, winner[1]), flag.active))
    return rounds
