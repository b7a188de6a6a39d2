"""Real PostgreSQL and Redis servers, started on loopback for the tests that ask for them."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from tests.support import free_port, program, wait_for


@contextmanager
def server(command, ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 30)
            yield
        finally:
            process.send_signal(signal.SIGINT)


@pytest.fixture(scope="session")
def _postgresql_server():
    programs = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
    port = str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # it refuses to run as root
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [programs / "initdb", "-D", folder, "-U", "test", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        start = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", folder]
        with server(start, [programs / "pg_isready", "-h", "127.0.0.1", "-p", port], **options):
            yield f"test@127.0.0.1:{port}"


@pytest.fixture
def postgresql(_postgresql_server):
    """The URL of a new, empty database."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(f"postgresql://{_postgresql_server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    return f"postgresql://{_postgresql_server}/{name}"


@pytest.fixture
def redis():
    port = str(free_port())
    start = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with server(start, [program("redis-cli"), "-p", port, "ping"]):
        yield f"redis://127.0.0.1:{port}/0"
