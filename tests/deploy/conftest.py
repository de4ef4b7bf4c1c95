"""The services of docker-compose.yml as plain processes, with its own commands and variables."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

ROOT = Path(__file__).parents[2]
PORTS = ("5432", "8333", "5000", "5001", "8050")
SETTINGS = {
    "SERVED_MODEL": "rockburst-demo",
    "MLFLOW_PROXY_HOST": "mlflow.example",
    "WEB_PROXY_HOST": "web.example",
}
# PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres"} if os.name == "posix" and os.geteuid() == 0 else {}


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{', '.join(missing)} not on PATH: .ci/services installs them")


@pytest.fixture(scope="session")
def compose():
    """`docker-compose config` with the secrets in a folder's .env."""
    require("docker-compose")
    return lambda folder: subprocess.run(
        [
            *("docker-compose", "--file", ROOT / "docker-compose.yml", "--profile", "job"),
            *("--project-directory", folder, "config", "--format", "json"),
        ],
        env={"PATH": os.environ["PATH"], "HOME": str(folder), **SETTINGS},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="session")
def make_secrets():
    script = ROOT / "deploy" / "make_secrets.py"
    return lambda folder: subprocess.run([sys.executable, script], cwd=folder, capture_output=True)


class Stack:
    def __init__(self, folder, services, free_port):
        self.folder, self.services, self.free_port = folder, services, free_port
        self.ports = {port: str(free_port()) for port in PORTS}
        self.processes = {}

    def here(self, text):
        """Only addresses, folders and the number of workers differ from the containers'."""
        text = text.replace("--workers=2", "--workers=1")
        text = re.sub(r"\b(database|artifacts|mlflow)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: self.ports[port[0]], text)
        return text.replace("/app/", f"{ROOT}/").replace("=/data", f"={self.folder}/artifacts")

    def environment(self, name):
        own = {key: self.here(value) for key, value in self.services[name]["environment"].items()}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return {**os.environ, "PATH": path, "XDG_CACHE_HOME": str(self.folder / "cache"), **own}

    def launch(self, name, *arguments):
        """Like `docker compose run`: arguments replace the service's command."""
        service, options = self.services[name], {}
        words = [*(service.get("entrypoint") or []), *(arguments or service.get("command") or [])]
        command = [self.here(word) for word in words]
        (self.folder / name).mkdir(exist_ok=True)
        if name == "database":
            command, options = self._postgres(), AS_POSTGRES
        elif name == "artifacts":
            command += self._seaweed_ports
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command,
                cwd=self.folder / name,
                env=self.environment(name),
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        return self.processes[name]

    def up(self, *names):
        for name in names:
            for needed in self.services[name].get("depends_on", []):
                self.wait(needed)
            self.launch(name)
        self.wait(names[-1])

    def wait(self, name, condition=None):
        deadline = time.monotonic() + 300
        while not (condition() if condition else self.healthy(name)):
            assert self.processes[name].poll() is None, self.log(name)
            assert time.monotonic() < deadline, self.log(name)
            time.sleep(0.1 if condition else 1)

    def healthy(self, name):
        check = map(self.here, self.services[name]["healthcheck"]["test"][1:])
        run = subprocess.run(list(check), env=self.environment(name), capture_output=True)
        return run.returncode == 0

    def stop(self, *names, how=signal.SIGINT):
        stopping = [self.processes.pop(name) for name in names]
        for process in stopping:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, how)
        for process in stopping:
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)  # as long as Docker waits
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def url(self, port):
        return f"http://127.0.0.1:{self.ports[str(port)]}"

    @cached_property
    def _seaweed_ports(self):
        """The ports that a container has to itself."""
        parts = ("master.port", "volume.port", "filer.port")
        flags = [*parts, *(f"{part}.grpc" for part in (*parts, "s3.port"))]
        sockets = [f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")]
        return [*(f"-{flag}={self.free_port()}" for flag in flags), *sockets]

    def _postgres(self):
        """What the image's entry point does."""
        data, given = self.folder / "database", self.environment("database")
        user = given["POSTGRES_USER"]
        if not (data / "PG_VERSION").exists():
            if AS_POSTGRES:
                shutil.chown(data, "postgres")
            (password := self.folder / "password").write_text(given["POSTGRES_PASSWORD"])
            password.chmod(0o644)
            login = ["-U", user, "--auth=scram-sha-256", f"--pwfile={password}"]
            for command in (["initdb", "-N", "-E", "UTF8", *login], ["postgres", "--single"]):
                subprocess.run(
                    [*command, "-D", data, *["postgres"] * ("--single" in command)],
                    input=f"CREATE DATABASE {user}".encode(),
                    cwd=data,
                    check=True,
                    capture_output=True,
                    **AS_POSTGRES,
                )
        return ["postgres", "-D", data, "-h", "127.0.0.1", "-p", self.ports["5432"], "-k", ""]


@pytest.fixture(scope="module")
def stack(compose, make_secrets, free_port):
    require("initdb", "postgres", "pg_isready", "weed", "wget")
    # Not under pytest's folder, which PostgreSQL's own user may not enter.
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        folder.chmod(0o711)
        make_secrets(folder)
        stack = Stack(folder, json.loads(compose(folder).stdout)["services"], free_port)
        try:
            stack.up("database", "artifacts", "mlflow")
            yield stack
        finally:
            stack.stop("database", how=signal.SIGQUIT)  # It frees its shared memory.
            stack.stop(*stack.processes, how=signal.SIGKILL)
