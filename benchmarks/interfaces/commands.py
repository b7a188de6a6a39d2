"""Each command, as a whole process."""

import time
from itertools import takewhile

from typer.main import get_command

from benchmarks.deployment import installation_on
from glitchscope.cli.main import app
from tests.support import Installation, wait_for


class Tour:
    def __init__(self, installation: Installation) -> None:
        self.installation, self.found = installation, {}

    def __call__(self, line: str, installation: Installation | None = None) -> None:
        began = time.perf_counter()
        (installation or self.installation).call(*line.split())
        self.record(line, began)

    def record(self, line: str, began: float) -> None:
        self.found[f"glitchscope {line}"] = f"{1000 * (time.perf_counter() - began):.0f}"

    def check_complete(self) -> None:
        for name, command in get_command(app).commands.items():
            for part in getattr(command, "commands", [""]):
                words = ["glitchscope", *takewhile(bool, (name, part))]
                assert any(line.split()[: len(words)] == words for line in self.found), words


def learning(tour: Tour) -> None:
    """The commands that need strain, or whose time no catalog changes."""
    for line in ("run strain", "update night-1", "retrain --redo clusters", "retrain"):
        tour(line)
    demo = Installation(tour.installation.home.with_name("demo"), preload=True)
    began = time.perf_counter()
    with demo.serving("demo") as api:
        wait_for(lambda: api.get("/runs/current").is_success, 600)
        tour.record("demo (until its cloud)", began)
    with installation_on("postgresql") as shared, shared.serving() as api:
        began = time.perf_counter()
        with shared.running("worker"):
            wait_for(lambda: api.get("/health").json()["services"]["workers"])
            tour.record("worker (until listed)", began)


def the_rest(tour: Tour) -> None:
    began = time.perf_counter()
    with tour.installation.serving():
        tour.record("serve (until ready)", began)
        tour("health")
    for line in (
        *("--help", "runs", "runs --use 1"),
        *(f"export -o all.{ending}" for ending in ("csv", "parquet", "h5", "txt", "xml", "html")),
        *("export -o latents.parquet --latents", "export -o bundle.zip --format hveto"),
        *("import-labels labels.csv", "import-hveto hveto.zip"),
        *("account add timed --no-password", "account change timed --role viewer"),
        *("account token timed", "account list", "backup backup"),
    ):
        tour(line)
    tour("restore backup", Installation(tour.installation.home.with_name("restored")))
