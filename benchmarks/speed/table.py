"""Rewrite some rows of the table in the docs, and nothing else there."""

import torch

from benchmarks.speed.timing import Row

BEGIN, END = "<!-- benchmarks.speed writes from here -->", "<!-- to here -->"
HEAD = ["| Part | Work | Glitchscope | Peer | Target | Met |", "|---|---|---|---|---|---|"]


def line(part: str, row: Row) -> str:
    met = "" if row.met is None else "Yes" if row.met else "**No**"
    return f"| `{part}` | {row.work} | {row.ours} | {row.peer} | {row.target} | {met} |"


def update(text: str, part: str, lines: list[str], order: list[str], threads: int) -> str:
    """Return the document with `lines` in place of the rows of one part."""
    before, rest = text.split(BEGIN)
    table, after = rest.split(END)
    rows = []
    for name in order:
        old = [row for row in table.splitlines() if row.startswith(f"| `{name}` |")]
        rows += lines if name == part else old
    processor = torch.cpu.get_capabilities().get("cpu_name", "an unknown processor")
    vectors = torch.backends.cpu.get_cpu_capability()
    machine = (
        f"Measured on {processor} ({vectors}) with {threads} threads and torch {torch.__version__}."
    )
    return "\n".join([before + BEGIN, "", machine, "", *HEAD, *rows, "", END + after])
