"""Installed away from the checkout, Glitchscope still has its page and its migrations."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tests.support import Installation, missing, program, write_strain

ROOT = Path(__file__).parents[1]


def wheel(folder):
    """Built from the sdist, as a release is."""
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return next(folder.glob("*.whl"))


def git_url(folder):
    program("git")
    return f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else missing("a git checkout")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_runs_and_serves_once_installed(tmp_path, source):
    environment = tmp_path / "venv"
    venv.create(environment)
    python = environment / "bin" / "python"
    install = ["--python", python, "install", "--no-deps", source(tmp_path)]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # Borrow the dependencies, which are gigabytes. The editable checkout does not come with them.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = "import glitchscope_worker as package; print(package.__file__)"
    assert subprocess.check_output([python, "-c", where], text=True).startswith(str(packages))

    installation = Installation(tmp_path / "home", environment / "bin" / "glitchscope")
    write_strain(tmp_path / "strain.h5", 40, [20])
    assert "1 glitch in" in installation.call("run", "strain.h5").stdout
    with installation.serving() as api, httpx.Client(base_url=api.page, trust_env=False) as web:
        for page in ("/", "/docs"):
            script = re.search(r'src="(/assets/.*?\.js)"', web.get(page).text)[1]
            assert web.get(script).is_success
        assert api.get("/glitches/1/qscan.png").is_success
