"""The commands, on SQLite and PostgreSQL."""

import pandas as pd
import pytest
from typer.testing import CliRunner

from glitchscope.cli.main import app


@pytest.fixture
def call(trained_on_both, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (
        CliRunner().invoke(app, line, env=trained_on_both.env, catch_exceptions=False).output
    )


def test_from_labels_to_segments_to_witnesses(call, tmp_path):
    call("export -o all.parquet --latents")
    chosen = pd.read_parquet("all.parquet").head(20).assign(label="Blip")
    chosen.to_csv("labels.csv")
    assert "20 labelled" in call("import-labels labels.csv")
    assert "20 triggers" in call("export -o bundle --format hveto --family Blip")
    vetoes = tmp_path / f"{chosen.ifo[0]}-HVETO_VETO_SEGS_ROUND_1-0-1.txt"
    assert "20 of 20 labelled “Blip”" in call(
        f"export -o {vetoes.name} --family Blip --around peak"
    )
    (tmp_path / "summary-stats.txt").write_text("#N winner\n1 PEM-MIC\n")
    assert "20 glitches got a witness" in call(f"import-hveto {vetoes.name} summary-stats.txt")
    call("export -o after.csv")
    assert list(pd.read_csv("after.csv").dropna(subset="witness").id) == list(chosen.id)
