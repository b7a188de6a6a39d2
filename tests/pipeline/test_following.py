"""The command follows its job through an outage of the database."""

from contextlib import closing
from threading import Timer

import psycopg

from glitchscope.catalog.tables import Job
from glitchscope.cli.run import _follow, error_console
from tests.pipeline.lab import Lab


def test_the_command_waits_for_postgresql(tmp_path, postgresql, capsys):
    server, _, name = postgresql.rpartition("/")
    with (
        closing(Lab(tmp_path / "home", database_url=postgresql)) as lab,
        psycopg.connect(f"{server}/postgres", autocommit=True) as admin,
    ):
        with lab.catalog.session.begin() as session:
            session.add(job := Job(kind="run", parameters={}, state="succeeded"))
        # What a restart does, to this one database of the server that the tests share.
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        ours = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
        admin.execute(ours, [name])
        Timer(1, admin.execute, [f"ALTER DATABASE {name} ALLOW_CONNECTIONS true"]).start()
        assert _follow(lab.catalog, job.id, None, error_console()).state == "succeeded"
    assert capsys.readouterr().err == "The database does not answer. Waiting for it...\n"
