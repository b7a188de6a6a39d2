"""Time every command, API route and view of the page, on a small catalog and on a large one.

python -m benchmarks.interfaces [--simulated 1000] [--made-up 1000000]

The small one is a real run on simulated strain. The large one is made up, so what needs strain or
a model is left out of it. Times are in milliseconds; a read has its first and a typical repeat.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.interfaces import commands, routes, views
from benchmarks.interfaces.files import write_files, write_strain
from benchmarks.synthetic import fabricate
from tests.support import Installation


def measure(glitches: int, simulated: bool) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        installation = Installation(folder / "home", data_folders=folder, preload=True)
        tour = commands.Tour(installation)
        if simulated:
            write_strain(folder, glitches)
            commands.learning(tour)
        else:
            fabricate(installation.home, glitches)
        write_files(folder, installation.export())
        found = routes.measure(installation, simulated) | views.measure(installation)
        commands.the_rest(tour)
        if simulated:
            tour.check_complete()
        return found | tour.found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--simulated", type=int, default=1000, help="glitches; 0 leaves it out")
    parser.add_argument("--made-up", type=int, default=1_000_000, help="the same")
    args = parser.parse_args()
    columns = {
        f"{glitches:,} {kind}": measure(glitches, kind == "simulated")
        for kind, glitches in (("simulated", args.simulated), ("made up", args.made_up))
        if glitches
    }
    print(pd.concat(map(pd.Series, columns.values()), axis=1, keys=columns).fillna("").to_string())


if __name__ == "__main__":
    main()
