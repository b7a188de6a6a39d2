"""The commands and scripts that the manual shows, run as a reader would run them."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from glitchscope.cli.main import app
from tests.pipeline.gwosc import StandIn, write_open_data
from tests.support import QUICK, START, Installation, finished, write_strain

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Yield each Python script as text, and each `glitchscope` command as its arguments."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            yield block
        for line in block.splitlines() * (language == "sh"):
            if command := re.match(r"(?:\w+=\S+ )*(?:\.venv/bin/)?glitchscope (.*)", line):
                yield shlex.split(command[1], comments=True)


def follow(page, installation, api=None, before=lambda arguments: None):
    """Run a page's examples in order, and return what they printed."""
    printed = []
    for example in examples(ROOT / "docs" / page):
        if isinstance(example, str):
            script = example.replace("http://localhost:8000", api.page)
            environment = {"NO_PROXY": "127.0.0.1"}
            printed.append(
                subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
            )
        elif example[0] != "serve":  # which never ends; tests of the watched folder run it
            before(example)
            home = str(installation.home)
            result = installation.call(
                *(part.replace("$GLITCHSCOPE_HOME", home) for part in example)
            )
            printed.append(result.stdout + result.stderr)
    return printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_exist_and_links_lead_somewhere(page):
    for arguments in examples(page):
        command = typer.main.get_command(app)
        while isinstance(arguments, list) and hasattr(command, "commands"):
            command, arguments = command.commands[arguments[0]], arguments[1:]
        if isinstance(arguments, list):
            command.make_context("glitchscope", arguments)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_tutorial_and_the_api(empty):
    def be_hveto(arguments):
        """The demo has no auxiliary channels, so write what hveto would if one saw everything."""
        if arguments[0] == "import-hveto":
            results = demo.home.parent / arguments[1]
            (results / "segments").mkdir(parents=True)
            times = demo.export("--family", "Whistle").time
            segments = "".join(f"{time - 0.05:.3f} {time + 0.05:.3f}\n" for time in times)
            (results / "segments" / f"K1-HVETO_VETO_SEGS_ROUND_1-{START}-1.txt").write_text(
                segments
            )
            rounds = [{"round": 1, "name": "K1:PEM-RADIO"}]
            (results / "summary-stats.json").write_text(
                json.dumps({"ifo": "K1", "gpsstart": START, "gpsend": START + 1, "rounds": rounds})
            )

    with empty.serving("demo", "--glitches", 500) as api:
        assert finished(api, 1)["state"] == "succeeded"
        demo = Installation(empty.home / "demo")
        printed = follow("tutorial.md", demo, api, be_hveto)
        assert printed[0].startswith("analysed")
        assert "glitches since 2020-04-08T09:0" in printed[2]
        whistles = demo.export("--family", "Whistle")
        assert len(whistles) >= 27
        assert set(whistles.witness) == {"K1:PEM-RADIO"}
        changes = api.get("/runs/2/comparison", params={"earlier": 1}).json()["items"]
        assert (changes[0]["outcome"], changes[0]["later"][0]["name"]) == ("new", "Whistle")
        assert list((demo.home.parent / "paper").rglob("*.pdf"))
        assert "Undid: Labelled 5 glitches" in follow("api.md", demo, api)[-1]


def test_the_commands(trained, strain):
    (trained.home.parent / "strain").symlink_to(strain)
    # The run that the page begins with would take long to train, and is the tutorial's anyway.
    shorten = lambda arguments: arguments.extend(QUICK * (arguments[0] == "run"))  # noqa: E731
    assert "current" in follow("usage.md", trained, before=shorten)[-1]
    assert trained.query("SELECT run_id FROM state") == [(1,)]


def test_taking_data_in(empty, tmp_path, data):
    series = write_strain(tmp_path / "s.h5", 128, [30, 100], 4096, channel="K1:DAC-STRAIN_C20")
    first, second = series[: 64 * 4096], series[64 * 4096 :]
    for name in ("strain", "new-strain", "omicron", "archive"):
        (tmp_path / name).mkdir()
    first.write(tmp_path / "strain" / "first.h5")
    second.write(tmp_path / "new-strain" / "second.h5")
    (tmp_path / "frames.lcf").write_text(f"K K1_C20 {START} 64 {tmp_path}/strain/first.h5\n")
    (tmp_path / "locked.txt").write_text(f"{START} {START + 60}\n")
    for table in ("picked.csv", "omicron/triggers.csv"):
        (tmp_path / table).write_text(f"time,frequency,snr\n{START + 30},100,25\n")
    (tmp_path / "gravityspy").symlink_to(data / "labelled" / "gravityspy-png")
    (tmp_path / "metadata.csv").symlink_to(data / "triggers/gravityspy/data_o3a_sample.csv")
    name = f"K-K1_GWOSC_O3GK_4KHZ_R1-{START}-64.hdf5"
    write_open_data(tmp_path / "archive" / name, "K1", START, first.value)
    runs = [{"name": "O3GK", "detectors": ["K1"], "gps_start": START, "gps_end": START + 64}]
    with StandIn(tmp_path / "archive", runs).running() as gwosc:
        empty.env |= {"GWOSC_SERVER_URL": gwosc.url, "NO_PROXY": "127.0.0.1"}
        follow("data.md", empty)
    assert (empty.export().time.dropna() - START).round().tolist() == [30, 100]
