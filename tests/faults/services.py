"""A Redis and a PostgreSQL of the tests' own, which they may stop, restart and empty."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
import redis

from tests.processes import wait_for


def certify_localhost(folder):
    """Writes cert.pem and key.pem."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Redis:
    def __init__(self, folder, *options):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not on PATH")
        self.folder, self.port, self.process = folder, free_port(), None
        self.options = [str(option) for option in options]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        if self.process is None:
            options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
            self.process = subprocess.Popen(
                ["redis-server", *options, *self.options],
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
            )
            wait_for(self._answers)

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None
            self.client.connection_pool.disconnect()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class PostgreSQL:
    def __init__(self):
        found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl")]
        self.pg_ctl = found[0] or pytest.skip("PostgreSQL's pg_ctl is not installed")
        # PostgreSQL refuses to run as root, and its user cannot enter pytest's folders.
        self.user = "postgres" if os.getuid() == 0 else None
        self.folder, self.port, self.is_up = tempfile.mkdtemp(), free_port(), False
        if self.user:
            shutil.chown(self.folder, self.user)
        self.url = f"postgresql://handoff@127.0.0.1:{self.port}/postgres"
        self._control("initdb", "-o", "-U handoff -A trust -E UTF8 --locale C --no-sync")

    def start(self):
        if not self.is_up:
            options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1 -c fsync=off"
            self._control("start", "-l", "log", "-o", options)
            self.is_up = True

    def stop(self):
        """As a crash does: with no checkpoint, and with every connection cut."""
        if self.is_up:
            self._control("stop", "-m", "immediate")
            self.is_up = False

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _control(self, *arguments):
        subprocess.run(
            [self.pg_ctl, "-D", "data", *arguments],
            cwd=self.folder,
            user=self.user,
            check=True,
            stdout=subprocess.DEVNULL,
        )
