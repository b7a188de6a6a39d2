"""The benchmark rewrites only its own rows of the docs."""

from pathlib import Path

from benchmarks.speed.table import BEGIN, END, line, update
from benchmarks.speed.timing import versus

ORDER = ["search", "scans"]


def test_a_part_replaces_its_own_rows_and_nothing_else():
    text = (Path(__file__).parents[2] / "docs" / "performance.md").read_text()
    slow, fast = (line("search", versus("Work", ours, "Peer", 8, 4)) for ours in (4, 1))
    scans = line("scans", versus("Other work", 1, "Peer", 60, 50))
    new = text
    for part, row in (("scans", scans), ("search", slow), ("search", fast)):
        new = update(new, part, [row], ORDER, 2)
    assert (slow[-8:], fast[-5:]) == ("**No** |", "Yes |")
    assert f"---|\n{fast}\n{scans}\n\n{END}" in new
    assert new.split(BEGIN)[0] == text.split(BEGIN)[0]
    assert new.split(END)[1] == text.split(END)[1]
