"""Real PostgreSQL and Redis servers, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support import free_port, program, wait_for


class Server:
    def __init__(self, command, ready, crash, **options):
        self.command, self.ready, self.crash, self.options = command, ready, crash, options
        self.start()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, **quiet, **self.options)
        wait_for(lambda: subprocess.run(self.ready, capture_output=True).returncode == 0, 60)

    def close(self):
        """Stop it with no chance to save anything."""
        self.process.send_signal(self.crash)
        self.process.wait()


class Postgresql(Server):
    def __init__(self, folder):
        initdb = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))
        programs, port = Path(initdb).resolve().parent, str(free_port())
        options = {"cwd": folder}
        if os.geteuid() == 0:  # it refuses to run as root
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [programs / "initdb", "-D", folder, "-U", "test", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        address = ["-h", "127.0.0.1", "-p", port]
        start = [programs / "postgres", "-D", folder, "-k", folder, *address]
        super().__init__(start, [programs / "pg_isready", *address], signal.SIGQUIT, **options)
        self.url = f"postgresql://test@127.0.0.1:{port}"

    def new_database(self):
        name = f"test_{uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


class Redis(Server):
    def __init__(self, *options):
        port = str(free_port())
        start = [program("redis-server"), "--save", "", *options]
        start += ["--bind", "127.0.0.1", "--port", port]
        super().__init__(start, [program("redis-cli"), "-p", port, "ping"], signal.SIGKILL)
        self.port, self.url = port, f"redis://127.0.0.1:{port}/0"


@contextmanager
def running_postgresql():
    with tempfile.TemporaryDirectory() as folder, closing(Postgresql(folder)) as server:
        yield server
