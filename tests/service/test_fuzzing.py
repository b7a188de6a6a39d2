"""Schemathesis sends every route what its schema allows, and what it does not."""

import os
import subprocess

import pytest

from glitchscope.backup.restoring import restore
from glitchscope.catalog import accounts
from tests.support import COMMAND, Installation, free_port

EXAMPLES = os.environ.get("GLITCHSCOPE_FUZZ_EXAMPLES", "6")
LOCKING_OUT = "^(change_account|revoke_token)$"  # last, since it may use them on itself


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_schemathesis_finds_no_server_error(request, database, trained_backup, redis, tmp_path):
    url = request.getfixturevalue("postgresql") if database == "postgresql" else ""
    installation = Installation(tmp_path / "home", database_url=url, broker_url=redis, sign_in=True)
    restore(trained_backup, installation.settings)
    with installation.catalog() as catalog, catalog.session.begin() as session:
        _, token = accounts.issue(session, accounts.add(session, "fuzzer", "admin"), "test", None)
    port = free_port()
    installation.env["GWOSC_SERVER_URL"] = f"http://127.0.0.1:{port}"  # a preview stays here
    # Questions are answered, but random jobs stay queued: they could train for days, or download.
    with installation.serving(port=port) as api, installation.running("worker", "--queue", "quick"):
        api.headers["Authorization"] = f"Bearer {token}"
        options = {
            "header": f"Authorization: Bearer {token}",
            "checks": "not_a_server_error",
            "phases": "fuzzing",
            "max-examples": EXAMPLES,
            "seed": "0",
            "suppress-health-check": "all",
            "request-timeout": "120",
            "generation-database": "none",
        }
        command = [COMMAND.with_name("schemathesis"), "run", f"{api.page}/openapi.json"]
        command += [f"--{name}={value}" for name, value in options.items()]
        for which in ("exclude", "include"):
            assert api.get("/me").json()["role"] == "admin"
            part = f"--{which}-operation-id-regex={LOCKING_OUT}"
            assert subprocess.run([*command, part], cwd=tmp_path).returncode == 0
