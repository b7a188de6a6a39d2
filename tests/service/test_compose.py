"""docker-compose.yml, as Compose reads it. No image is built: its commands run natively."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from tests.servers import Redis
from tests.support import COMMAND, Installation, free_port, program, wait_for, write_strain

ROOT = Path(__file__).parents[2]
REQUIRED = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ADMIN_PASSWORD", "DATA_FOLDER")


def config(values):
    compose = program("docker-compose", "/usr/libexec/docker/cli-plugins")
    options = ["--env-file", os.devnull, "--file", ROOT / "docker-compose.yml", "--profile", "gpu"]
    command = [compose, *options, "config", "--format", "json"]
    return subprocess.run(command, env=values, capture_output=True, text=True)


@pytest.fixture
def values(tmp_path):
    return {name: secrets.token_hex(16) for name in REQUIRED} | {"DATA_FOLDER": str(tmp_path)}


@pytest.fixture
def services(values):
    answer = config(values)
    assert answer.returncode == 0, answer.stderr
    return json.loads(answer.stdout)["services"]


@pytest.mark.parametrize("name", REQUIRED)
def test_no_password_has_a_default(values, name):
    answer = config(values | {name: ""})
    assert answer.returncode != 0
    assert f"Set {name} in .env" in answer.stderr


def test_services_are_checked_unprivileged_and_private(services):
    assert set(services) == {"api", "worker", "gpu-worker", "postgres", "redis"}
    assert "\nUSER 1000\n" in (ROOT / "Dockerfile").read_text()
    for name, service in services.items():
        assert service["healthcheck"]["test"]
        assert service.get("user") == (None if "build" in service else name)
        assert service.get("profiles") == (["gpu"] if name == "gpu-worker" else None)
    ports = [port["host_ip"] for service in services.values() for port in service.get("ports", ())]
    assert ports == ["127.0.0.1"]


def test_its_commands_and_health_checks_work(services, values, postgresql, tmp_path, monkeypatch):
    monkeypatch.setenv("REDISCLI_AUTH", services["redis"]["environment"]["REDISCLI_AUTH"])
    monkeypatch.setenv("PATH", f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}")
    port, data = str(free_port()), tmp_path / "data"
    data.mkdir()
    write_strain(data / "strain.h5", 40, [20])
    with closing(Redis(*services["redis"]["command"][1:])) as redis, ExitStack() as stack:
        whole = {
            services["api"]["environment"]["GLITCHSCOPE_DATABASE_URL"]: postgresql,
            "/var/lib/glitchscope": str(tmp_path / "home"),
            "/data": str(data),
            "0.0.0.0": "127.0.0.1",
            "8000": port,
            "5432": str(urlsplit(postgresql).port),
            "6379": redis.port,
        }

        def here(text):
            """Put this machine's addresses and folders in the place of the containers'."""
            text = whole.get(text, text).replace("@redis:6379", f"@127.0.0.1:{redis.port}")
            return text.replace("127.0.0.1:8000/", f"127.0.0.1:{port}/")

        def native(name):
            installation = Installation(tmp_path / "home")
            installation.env |= {k: here(v) for k, v in services[name]["environment"].items()}
            return installation

        def healthy(name):
            check = [here(part) for part in services[name]["healthcheck"]["test"][1:]]
            if name == "postgres":
                check[0] = program("pg_isready", *Path("/usr/lib/postgresql").glob("*/bin"))
            return subprocess.run(check, env=native(name).env, capture_output=True).returncode == 0

        assert (healthy("postgres"), healthy("redis")) == (True, True)
        for name in ("api", "worker"):
            assert not healthy(name)
            stack.enter_context(native(name).running(*map(here, services[name]["command"][1:])))
            wait_for(lambda name=name: healthy(name), 60)

        native("worker").call("run", data)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False) as api:
            assert api.get("/glitches").status_code == 401
            api.post("/session", json={"name": "admin", "password": values["ADMIN_PASSWORD"]})
            assert api.get("/glitches").json()["total"] == 1
