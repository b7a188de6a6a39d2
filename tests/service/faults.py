"""A running installation, and the things that can go wrong with it in the middle of a stage."""

import os
import shutil
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count, cycle
from threading import Event, Thread

import httpx
import psutil
from sqlalchemy import select

from glitchscope.catalog.tables import Task
from tests.servers import Redis, running_postgresql
from tests.support import START, Installation, free_port, missing, wait_for, write_strain

PARAMETERS = {"epochs": 6, "steps_per_epoch": 4, "batch_size": 16}
FILES, BLIPS = 6, 9


class Site:
    """A server with its own worker or, if `shared`, with PostgreSQL, Redis and two workers."""

    def __init__(self, folder, shared):
        self.folder, self.shared, self.port, self.copies = folder, shared, free_port(), count()
        self.stack, self.serving, self.workers = ExitStack(), ExitStack(), []
        self.disk = folder / "disk"

    def open(self):
        self.disk.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=4g", "glitchscope-test", self.disk]
        self.can_fill = subprocess.run(mount, capture_output=True).returncode == 0
        if self.can_fill:
            self.stack.callback(subprocess.run, ["umount", "--lazy", self.disk], check=True)
        settings = {"lease_seconds": 3, "threads": 1, "data_folders": self.folder}
        if self.shared:
            self.postgresql = self.stack.enter_context(running_postgresql())
            self.redis = self.stack.enter_context(closing(Redis()))
            settings |= {"database_url": self.postgresql.new_database()}
            settings |= {"broker_url": self.redis.url}
        self.installation = Installation(self.disk / "home", **settings)
        self.catalog = self.stack.enter_context(self.installation.catalog())
        self.stack.enter_context(self.serving)
        self.start_server()
        self.start_workers()
        (self.folder / "strain").mkdir()
        for i in range(FILES):  # far apart, so that each is a shard
            blips = [10 + 6.1 * blip + 0.7 * i for blip in range(BLIPS)]
            write_strain(self.folder / "strain" / f"{i}.h5", 80, blips, start=START + 10_000 * i)

    def close(self):
        self.stack.close()

    def start_server(self):
        self.serving.close()
        self.api = self.serving.enter_context(self.installation.serving(port=self.port))

    def start_workers(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while self.shared and len(self.workers) < 2:
            self.workers.append(self.stack.enter_context(self.installation.running("worker")))

    def new_strain(self):
        """The same strain at another path, so that no earlier run can be reused."""
        folder = self.folder / f"strain-{next(self.copies)}"
        return shutil.copytree(self.folder / "strain", folder, copy_function=shutil.copy)

    def start_run(self, strain, by_api=False):
        """The command reads the files itself, so only a job from the API has `plan` on a worker."""
        self.run = None
        if by_api:
            job = {"kind": "run", "paths": [str(strain)], **PARAMETERS}
            self.job = f"/jobs/{self.api.post('/jobs', json=job).raise_for_status().json()['id']}"
        else:
            options = [f"--{name.replace('_', '-')}={value}" for name, value in PARAMETERS.items()]
            pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            run = self.installation.running("run", strain, *options, **pipes)
            self.run = self.stack.enter_context(run)

    def has_ended(self):
        if self.run:
            return self.run.poll() is not None
        return self.api.get(self.job).json()["state"] not in ("queued", "running")

    def end_of_run(self):
        """Wait, and return why the run did not succeed, if it did not."""
        wait_for(self.has_ended, 400)
        if self.run is None:
            job = self.api.get(self.job).json()
            return None if job["state"] == "succeeded" else job["error"] or f"It was {job['state']}"
        errors = self.run.communicate()[1].splitlines()
        if self.run.returncode < 0:
            return "It was killed"
        return errors[-1] if self.run.returncode else None

    def try_again(self, strain):
        if self.run:
            self.start_run(strain)
        else:
            self.api.post(f"{self.job}/resume").raise_for_status()

    def catch_command_planning(self, strain):
        """Start `run`, and freeze it once it has read the files and waits to record its plan."""
        with self.catalog.session() as session:
            session.connection().exec_driver_sql("UPDATE state SET revision = revision")
            self.start_run(strain)
            run = psutil.Process(self.run.pid)
            wait_for(lambda: run.cpu_percent(1) < 2 and run.status() == "sleeping")
            run.suspend()
        self.frozen = [run]

    def catch(self, stage):
        """Freeze a task of the run in the middle of a stage. Return False if it got away."""
        midway = {"survey": Task.done > 0, "train": Task.checkpoint.is_not(None)}.get(stage, True)
        running = select(Task).where(Task.stage == stage, Task.state == "running", midway)
        for look in count():
            if look % 50 == 49 and self.has_ended():
                break
            with self.catalog.session() as session:
                if session.scalar(running):
                    # With the job locked, nothing is frozen in the middle of a transaction.
                    session.connection().exec_driver_sql("UPDATE job SET kind = kind")
                    self.task = session.scalar(running.execution_options(populate_existing=True))
                    if self.task and (processes := self._task_processes()):
                        for process in processes:
                            process.suspend()
                        self.frozen = processes
                        return True
            time.sleep(0.003)
        return False

    def _task_processes(self):
        # A worker also forks once to look at its device, and that process ends at once.
        with suppress(psutil.Error):
            return [task for task in self.installation.tasks() if task.status() != "zombie"]

    def thaw(self):
        for process in self.frozen:
            with suppress(psutil.NoSuchProcess):
                process.resume()

    def busy_workers(self):
        return {task.parent().parent() for task in self.frozen}

    def now(self):
        with self.catalog.session() as session:
            return session.get(Task, self.task.id)

    def resize_disk(self, size):
        subprocess.run(["mount", "-o", f"remount,size={size}", self.disk], check=True)

    @contextmanager
    def labelling(self, glitches):
        """Keep labelling. Yields each glitch's last acknowledged label, and any tried after it."""
        allowed, statuses, stop = {}, [], Event()

        def label():
            with httpx.Client(base_url=self.api.base_url, timeout=60, trust_env=False) as api:
                for glitch in cycle(glitches):
                    name, status = f"family {next(self.copies)}", None
                    with suppress(httpx.TransportError):
                        answer = api.post("/labels", json={"ids": [glitch], "family": name})
                        statuses.append(status := answer.status_code)
                    if status == 200:
                        allowed[glitch] = {name}
                    elif glitch in allowed:
                        allowed[glitch].add(name)
                    if stop.wait(0.2):
                        return

        thread = Thread(target=label)
        thread.start()
        try:
            yield allowed
        finally:
            stop.set()
            thread.join()
        assert 200 in statuses
        assert set(statuses) <= {200, 503}


def gone(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != "zombie"

    wait_for(lambda: not any(map(alive, processes)), 20)


def kill(site, process):
    """Kill a process, and see that none that it started outlives it."""
    descendants = process.children(recursive=True)
    process.kill()
    site.thaw()
    gone([process, *descendants])


# Each fault returns what the run may then stop with, before it is tried again.


def kill_worker(site):
    for worker in site.busy_workers():
        kill(site, worker)
    for worker in site.workers:
        worker.poll()
    site.start_workers()
    return None if site.shared else "The worker stopped"


def kill_api(site):
    kill(site, psutil.Process(site.api.process.pid))
    site.start_server()


def kill_run(site):
    kill(site, psutil.Process(site.run.pid))
    return "It was killed"


def freeze_worker(site):
    """It wakes, with its task, once another worker has taken that over."""
    worker, task = next((task.parent().parent(), task) for task in site.frozen)
    with site.catalog.session() as session:
        session.connection().exec_driver_sql("UPDATE job SET kind = kind")
        worker.suspend()
    others, site.frozen = [other for other in site.frozen if other != task], [worker, task]
    for other in others:
        other.resume()
    try:
        again = select(Task).filter_by(job_id=site.task.job_id, lapses=1, attempt=2)
        with site.catalog.session() as session:
            if not site.shared and site.run is None:  # the server's worker was the only one
                site.serving.enter_context(site.installation.running("worker"))
            wait_for(lambda: session.scalar(again), 60)
    finally:
        site.thaw()
    gone([task])


def restart_redis(site):
    site.redis.close()
    site.thaw()
    wait_for(lambda: site.now().state == "succeeded")  # so that what follows it is not announced
    wait_for(lambda: not site.api.get("/health").json()["services"]["broker_up"], 10)
    site.redis.start()


def restart_postgresql(site):
    site.postgresql.close()
    site.thaw()
    answer = site.api.get("/health")
    assert (answer.status_code, list(answer.json())) == (503, ["detail"])
    time.sleep(1)
    site.postgresql.start()


def fill_disk(site):
    if not site.can_fill:
        site.thaw()
        missing("the right to mount a tmpfs, which it fills")
    disk = os.statvfs(site.disk)
    site.resize_disk((disk.f_blocks - disk.f_bfree + 64) * disk.f_frsize)
    try:
        with suppress(OSError), (site.disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        site.thaw()
        wait_for(site.has_ended, 400)
    finally:
        site.resize_disk("4g")
    return "Free some space"


def cancel(site):
    began = time.monotonic()
    assert site.api.post(f"/jobs/{site.task.job_id}/cancel").is_success
    gone(site.frozen)  # which, being frozen, cannot have stopped by themselves
    print(f"Cancelling stopped {site.task.stage} in {time.monotonic() - began:.2f} s")
    return "was cancelled"
