"""Drive Glitchscope as its users do: through the command and over HTTP."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest
from sqlalchemy import text

from glitchscope.catalog.migrate import open_catalog
from glitchscope.settings import Settings

COMMAND = Path(sys.executable).with_name("glitchscope")
START = 1270281618
QUICK = ("--epochs", "3", "--steps-per-epoch", "15", "--batch-size", "32")


def missing(what):
    """Skip a test for want of something, except in CI, which must have everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    return shutil.which(name, path=path) or missing(f"{name} on PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=180):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def write_strain(
    path, seconds, blips, rate=1024, start=START, channel="K1:TEST-STRAIN", gap=(0, 0)
):
    """Write white noise with a blip of SNR 25 at each of `blips` seconds in, and a NaN `gap`."""
    from gwpy.timeseries import TimeSeries

    samples = np.random.default_rng(0).normal(size=seconds * rate)
    for time_in in blips:
        t = np.arange(-rate, rate) / rate
        wave = np.exp(-((t / 0.01) ** 2)) * np.cos(2 * np.pi * 100 * t)
        samples[round(time_in * rate) - rate :][: 2 * rate] += 25 * wave / np.linalg.norm(wave)
    samples[gap[0] * rate : gap[1] * rate] = np.nan
    series = TimeSeries(samples * 1e-21, t0=start, sample_rate=rate, name=channel, channel=channel)
    series.write(path)
    return series


class Installation:
    """A home folder, and the commands that work on it."""

    def __init__(self, home, command=COMMAND, **settings):
        self.home, self.command = home, command
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GLITCHSCOPE_")}
        for name, value in {"home": home, "preload": False, **settings}.items():
            self.env[f"GLITCHSCOPE_{name.upper()}"] = str(value)

    @property
    def settings(self):
        """What its commands are given, whatever this process's own environment holds."""
        given = {
            name: self.env.get(f"GLITCHSCOPE_{name.upper()}") for name in Settings.model_fields
        }
        defaults = {name: field.default for name, field in Settings.model_fields.items()}
        return Settings(**{name: given[name] or defaults[name] for name in given})

    def catalog(self):
        """Open its catalog in this process, in a `with` statement."""
        return closing(open_catalog(self.settings))

    def query(self, sql):
        with self.catalog() as catalog, catalog.session() as session:
            return session.execute(text(sql)).all()

    def processes(self):
        """Return every process that works in its home, whoever its parent is by now."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("GLITCHSCOPE_HOME") == str(self.home):
                    found.append(process)
        return found

    def tasks(self):
        """Return the processes of running tasks: those that a template process forked."""
        forks = {}
        for process in self.processes():
            with suppress(psutil.Error):
                if "glitchscope_worker.runtime.template" in process.cmdline():
                    forks[process] = process.ppid()
        pids = {process.pid for process in forks}
        return [process for process, parent in forks.items() if parent in pids]

    def copy(self, home, **settings):
        shutil.copytree(self.home, home)
        return Installation(home, self.command, **settings)

    def start(self, *arguments, **options):
        command = [self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.home.parent, text=True, **options)

    def call(self, *arguments, check=True):
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                out, errors = process.communicate(timeout=600)
            finally:
                process.kill()
        assert not check or process.returncode == 0, errors
        return subprocess.CompletedProcess(arguments, process.returncode, out, errors)

    def export(self, *options):
        path = self.home.parent / f"{self.home.name}.csv"
        self.call("export", "-o", path, *options)
        return pd.read_csv(path)

    @contextmanager
    def running(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                yield process
            finally:
                process.terminate()
                process.send_signal(signal.SIGCONT)  # in case a test failed while it was frozen

    @contextmanager
    def serving(self, command="serve", *options, port=None, **pipes):
        """Yield an HTTP client of the API, with the page's address as its `page`."""
        port = port or free_port()
        page = f"http://127.0.0.1:{port}"
        with (
            self.running(command, "--port", port, *options, **pipes) as process,
            httpx.Client(base_url=f"{page}/api/v1", timeout=60, trust_env=False) as api,
        ):
            api.page, api.process = page, process
            wait_for(lambda: _is_up(api), 60)
            yield api


def _is_up(api):
    assert api.process.poll() is None, "the server stopped"
    try:
        return api.get("/health").is_success
    except httpx.TransportError:
        return False


def finished(api, job_id):
    """Wait for a job to end, and return it."""

    def ended():
        job = api.get(f"/jobs/{job_id}").json()
        return job["state"] not in ("queued", "running") and job

    return wait_for(ended, 400)
