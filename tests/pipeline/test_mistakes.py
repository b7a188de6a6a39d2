"""A mistake gets one clear line, and changes nothing."""

import socket
import sqlite3
import sys
from contextlib import closing

import h5py
import numpy as np
import pytest

from glitchscope.cli.main import main
from tests.support import Installation, write_strain


def dump(installation):
    with closing(sqlite3.connect(installation.home / "catalog.sqlite")) as connection:
        return list(connection.iterdump())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A catalog with one run in it, beside good and bad files."""
    folder = tmp_path_factory.mktemp("mistakes")
    good = write_strain(folder / "good.h5", 40, [20])
    write_strain(folder / "good.gwf", 40, [20])
    write_strain(folder / "short.h5", 1, [])
    write_strain(folder / "slow.h5", 40, [], rate=256)
    good.write(folder / "two.h5")
    good.write(folder / "two.h5", path="L1:TEST-STRAIN", append=True)
    for name in ("good.h5", "good.gwf"):
        (folder / f"cut-{name}").write_bytes((folder / name).read_bytes()[:5000])
    for name in ("text.hdf5", "text.gwf", "text.txt.gz", "notes.docx"):
        (folder / name).write_text("hello")
    with h5py.File(folder / "other.h5", "w") as file:
        file["table"] = np.arange(5)
    (folder / "nothing").mkdir()
    installation = Installation(folder / "home")
    installation.call("run", "good.h5")
    return installation


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run missing.h5", "There is no file or folder"),
        ("run nothing", "Found no .hdf5"),
        ("run text.hdf5", "text.hdf5 cannot be read"),
        ("run text.gwf", "text.gwf cannot be read"),
        ("run text.txt.gz", "text.txt.gz has no column headed"),
        ("run cut-good.h5", "cut-good.h5 cannot be read"),
        ("run cut-good.gwf", "cut-good.gwf cannot be read"),
        ("run notes.docx", "notes.docx is not a strain file"),
        ("run other.h5", "other.h5 holds no strain"),
        ("run short.h5", "only 1 s of strain in a row; the search needs 32 s"),
        ("run slow.h5", "from 1024 to 16384 Hz"),
        ("run two.h5", "choose with --channel: K1:TEST-STRAIN, L1:TEST-STRAIN"),
        ("run good.gwf --channel K1:NOPE", "has no channel K1:NOPE; it has K1:TEST-STRAIN"),
        (
            "run good.h5 --channel K1:TEST-STRAIN --channel V1:X",
            "None of the files has the channel V1:X",
        ),
        ("run good.h5 --epochs 0", "--epochs: Input should be greater than or equal to 1, not 0"),
        ("run good.h5 --learning-rate nan", "--learning-rate: Input should be a finite number"),
        ("run good.h5 --recipe best", "--recipe"),
        ("run good.h5 --q-min 50 --q-max 8", "q_min (50) must be below q_max (8)"),
        ("run good.h5 --f-min 600", "reaches only 280 Hz"),
        ("run good.h5 --colour red", "No such option"),
        ("run", "Give some data"),
        ("run https://example.invalid/a.gwf", "is a URL"),
        ("run good.h5 --triggers text.hdf5", "text.hdf5 cannot be read"),
        ("run good.h5 --triggers good.h5", "Found no triggers"),
        ("run good.h5 --segments notes.docx", "notes.docx has no column headed 'start'"),
        ("run good.h5 --start 2021-01-01", "is all outside the times asked for"),
        ("run good.h5 --end 07/04/2020", "either way round"),
        ("run --gwosc K1", "needs an observing run"),
        ("run --gwosc KAGRA --observing-run O3GK", "--gwosc"),
        ("update missing.h5", "missing.h5 does not exist"),
        ("update cut-good.h5", "cut-good.h5 cannot be read"),
        ("retrain", "Training needs at least 50 glitches"),
        ("export -o glitches.doc", "give --format csv, tsv, parquet"),
        ("export -o nowhere/glitches.csv", "No such file or directory"),
        ("export -o glitches.csv --run 9", "There is no finished run 9"),
        ("serve --host 0.0.0.0", "not a loopback address"),
    ],
)
def test_one_line_and_no_change(home, command, words, monkeypatch, capsys):
    before = dump(home)
    monkeypatch.chdir(home.home.parent)
    for name, value in home.settings.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "argv", ["glitchscope", *command.split()])
    with pytest.raises(SystemExit) as stop:
        main()
    (line,) = "".join(capsys.readouterr()).splitlines()
    assert stop.value.code != 0
    assert words in line
    assert dump(home) == before


def test_a_port_in_use(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = home.call("serve", "--port", taken.getsockname()[1], check=False)
    assert result.stderr.endswith("Address already in use. Choose another --port.\n")


def test_a_bad_setting(tmp_path):
    result = Installation(tmp_path / "home", threads="many").call("serve", check=False)
    assert result.stderr.startswith("Error: GLITCHSCOPE_THREADS: Input should be a valid integer")


def test_strain_with_no_data_in_it_leaves_the_current_run(home, tmp_path):
    installation = home.copy(tmp_path / "home")
    write_strain(tmp_path / "dead.h5", 40, [], gap=(0, 40))
    before = installation.export()
    result = installation.call("run", "dead.h5", check=False)
    assert result.stderr.endswith("Error: Nothing could be analysed: 40 s no data (NaN).\n")
    assert installation.export().equals(before)
