"""Schemathesis sends every route what its schema allows, and what it does not."""

import os
import subprocess

import pytest

from glitchscope.backup.restoring import restore
from glitchscope.catalog import accounts
from glitchscope.catalog.service_tables import Account
from tests.support import COMMAND, Installation

EXAMPLES = os.environ.get("GLITCHSCOPE_FUZZ_EXAMPLES", "6")
UNGUESSED_ID = 1_234_567_891  # so that it neither demotes itself nor revokes its own token


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_schemathesis_finds_no_server_error(request, database, _trained, redis, tmp_path):
    url = request.getfixturevalue("postgresql") if database == "postgresql" else ""
    installation = Installation(tmp_path / "home", database_url=url, broker_url=redis, sign_in=True)
    restore(_trained.home.parent / "backup", installation.settings)
    with installation.catalog() as catalog, catalog.session.begin() as session:
        account = Account(id=UNGUESSED_ID, name="fuzzer", role="admin")
        credential, token = accounts.issue(session, account, "test", None)
        credential.id = UNGUESSED_ID
    # Questions are answered, but random jobs stay queued: they could train for days, or download.
    with installation.serving() as api, installation.running("worker", "--queue", "quick"):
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
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        print(ran.stdout, ran.stderr)
        assert ran.returncode == 0
        assert api.get("/me").json()["role"] == "admin"  # it was not locked out half way
