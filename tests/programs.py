"""Real programs for the tests to run on loopback."""

import os
import shutil
import socket
import subprocess
import time
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pytest

PASSWORD = "se@cret/密码"
PASSWORD_IN_URL = "se%40cret%2F%E5%AF%86%E7%A0%81"


def program(name):
    """The program's path. Without it the test is skipped, unless RAILQA_TEST_EVERYTHING is set."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if os.name != "nt" and (path := shutil.which(name, path=os.pathsep.join(folders))):
        return Path(path).resolve()
    refuse = pytest.fail if os.environ.get("RAILQA_TEST_EVERYTHING") else pytest.skip
    refuse(f"this test needs {name}, on Linux or macOS")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=120):
    """Waits for a true result, and returns it. The limit is only there to end a failing test."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


class PostgresServer:
    def __init__(self, durable=False):
        self._programs = program("initdb").parent
        self._numbers = count()
        self.port = free_port()
        # PostgreSQL refuses to run as root, and no other user may enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(mkdtemp(prefix="railqa-postgres-"))
        (self._folder / "password").write_text(PASSWORD, "utf-8")
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        self._run(
            "initdb",
            "-U",
            "railqa",
            "--pwfile=password",
            "--auth=password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        settings = (
            f"port={self.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\nfsync={durable}\n"
        )
        with (self._folder / "data/postgresql.conf").open("a") as file:
            file.write(settings)

    def start(self):
        self._run("pg_ctl", "start", "--log=log", "--timeout=120")

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgresql://railqa:{PASSWORD_IN_URL}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        """A schema serves as well as a database, and is far quicker to make."""
        name = f"test{next(self._numbers)}"
        self.execute(f"CREATE SCHEMA {name}")
        return f"{self.url()}?options=-csearch_path%3D{name}"

    def _run(self, name, *arguments):
        command = [self._programs / name, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)
