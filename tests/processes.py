"""The product as users run it: real commands, servers and workers on a store of their own."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

import httpx

from tests.settings import ON_POSTGRESQL

COMMAND = [sys.executable, "-m", "handoff"]


def wait_for(condition, seconds=90):
    """Returns the condition's first true value. The limit only keeps a fault from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


class Installation:
    def __init__(self, folder, database_url):
        self.folder = folder
        self.env = os.environ | {
            "HANDOFF_HOME": str(folder / "home"),
            "DATABASE_URL": database_url,
            "DJANGO_SETTINGS_MODULE": "handoff.settings",
        }
        self.command = COMMAND
        self.processes, self.servers = [], []

    def run(self, *arguments, status=0):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)

    def start(self, *arguments, **variables):
        """A process in the background. What it prints goes to the file at its `log`."""
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as output:
            command = [*self.command, *map(str, arguments)]
            env = self.env | variables
            process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        return self.connect(self.start("serve", "--port", "0", *arguments))

    def connect(self, process):
        self.servers.append(Server(process))
        return self.servers[-1]

    def stop(self):
        for server in self.servers:
            server.http.close()
        for process in self.processes:
            process.kill()
            process.wait()


class Server:
    def __init__(self, process):
        def address():
            assert process.poll() is None, process.log.read_text()
            return re.search(r"http://\S+:\d+", process.log.read_text())

        self.process = process
        self.url = wait_for(address)[0]
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)

    def send(self, content, name="chains.jsonl", **fields):
        response = self.http.post("/api/v1/uploads/", data=fields, files={"file": (name, content)})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def finished(self, route):
        def report():
            found = self.http.get(route).json()
            return found if found["status"] not in ("queued", "running") else None

        return wait_for(report)

    def upload(self, content, name="chains.jsonl", **fields):
        return self.finished(f"/api/v1/uploads/{self.send(content, name, **fields)}/")


@contextmanager
def installed(folder, like=None):
    """A store on the kind of database that the suite is running on: none yet, or a copy."""
    if like:
        shutil.copytree(like.env["HANDOFF_HOME"], folder / "home")
    template = urlsplit(like.env["DATABASE_URL"]).path[1:] if like else "template1"
    with empty_postgresql(template) if ON_POSTGRESQL else nullcontext("") as url:
        installation = Installation(folder, url)
        try:
            yield installation
        finally:
            installation.stop()


@contextmanager
def empty_postgresql(template="template1"):
    import psycopg

    url, name = os.environ["HANDOFF_TEST_POSTGRES_URL"], f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield urlsplit(url)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")
