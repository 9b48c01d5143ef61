"""Real processes on loopback: the command, the service, PostgreSQL and Mosquitto."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.shared_data import unavailable

ROOMCAST = Path(sys.executable).with_name("roomcast")
WRITE_KEY = "a-write-key-for-tests"
AS_WRITER = {"Authorization": f"Bearer {WRITE_KEY}"}


def environment(**variables):
    own = {name: value for name, value in os.environ.items() if not name.startswith("ROOMCAST_")}
    return own | {name: str(value) for name, value in variables.items()}


def run(*arguments, **variables):
    command = [ROOMCAST, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(**variables))


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(check, seconds=30):
    """The first true result. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError, ConnectionError):
            if result := check():
                return result
        time.sleep(0.03)
    raise AssertionError(f"still false after {seconds} s")


@contextmanager
def started(*command, **options):
    process = subprocess.Popen(list(map(str, command)), **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def serving(store, *options, probe="/readyz", verify=None, **variables):
    """A client of a running service, with its `process`, and `log()` for what it has logged."""
    port, variables = free_port(), {"ROOMCAST_WRITE_KEY": WRITE_KEY} | variables
    command = [sys.executable, "-m", "service", "--store", store, "--port", port, *options]
    url = f"{'https' if verify else 'http'}://127.0.0.1:{port}"
    with (
        tempfile.NamedTemporaryFile() as log,
        started(*command, env=environment(**variables), stderr=log) as process,
        httpx.Client(base_url=url, timeout=60, trust_env=False, verify=verify or False) as client,
    ):
        client.process, client.log = process, Path(log.name).read_text
        until(lambda: process.poll() is not None or client.get(probe).is_success, 60)
        assert process.poll() is None, client.log()
        yield client


def program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, folders)])
    return shutil.which(name, path=path) or unavailable(name)


class Postgres:
    def __init__(self):
        self._control = program("pg_ctl", *Path("/usr/lib/postgresql").glob("*/bin"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._port = free_port()
        self.url = f"postgresql://roomcast@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        self._folder = tempfile.mkdtemp()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._do("initdb", "-o", "-U roomcast -A trust -E UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._do("start", "-l", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._do("stop", "-m", "immediate")

    def _do(self, *arguments):
        command = [self._control, "-s", "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._folder)


@contextmanager
def pgbouncer(postgres_url):
    """The address of a pooler in transaction mode, whose clients share two sessions."""
    port, user = free_port(), "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (settings := Path(folder, "pgbouncer.ini")).write_text(
            "[databases]\npostgres = host=127.0.0.1 user=roomcast "
            f"port={httpx.URL(postgres_url).port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        with started(program("pgbouncer"), settings, user=user, stderr=subprocess.DEVNULL):
            until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
            yield f"postgresql://roomcast@127.0.0.1:{port}/postgres"


@contextmanager
def mosquitto(folder, port, *settings):
    lines = [f"listener {port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
    (folder / "mosquitto.conf").write_text("\n".join(["user root"] * (os.geteuid() == 0) + lines))
    with started(program("mosquitto"), "-c", folder / "mosquitto.conf", stderr=subprocess.DEVNULL):
        until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield


def certificate(folder):
    """A self-signed one for 127.0.0.1, and its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-out",
        files[0],
        "-keyout",
        files[1],
    ]
    subprocess.run([program("openssl"), *request, *subject], check=True, capture_output=True)
    return files
