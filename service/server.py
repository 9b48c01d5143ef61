"""Runs the service: the listening socket, TLS and the workers."""

import os
import secrets
import signal
import socket
import ssl
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial

import uvicorn
from pydantic import SecretStr
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from occupancy.errors import BadInput
from service.logs import start_logging
from service.publishing.watchdog import publishing
from service.settings import Settings, is_loopback
from service.state import unstored_readings
from service.state.live import new_state

SHUTDOWN_SECONDS = 10


def run(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the requests under way."""
    start_logging(settings.log_level)
    password = settings.ssl_keyfile_password.get_secret_value()
    _check_certificate(settings, password)
    _check_address(settings)
    store = new_state(settings).store  # a wrong address stops the command, not each worker
    if settings.notify:
        from service.notifications.addresses import addresses

        addresses(settings)
    if not store.timetables.numbers():
        settings = _with_a_password_to_begin(settings)
    # uvicorn raises the signal again once it has shut down, which would skip all cleaning up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        if settings.workers > 1 or settings.mqtt_counts:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="roomcast-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        if settings.workers > 1 or settings.mqtt or settings.bacnet:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="roomcast-"))
            os.environ[unstored_readings.FOLDER_VARIABLE] = folder
        stack.enter_context(publishing(settings))
        _serve(settings, password)


def _with_a_password_to_begin(settings: Settings) -> Settings:
    """Make up a write key, and print it, if there is no key and someone is at the terminal.

    So whoever starts an empty store by hand can set it up at once.
    """
    is_open = not (settings.write_key or settings.read_key or settings.oidc_issuer)
    if not (is_open and sys.stdout.isatty()):
        return settings
    password, scheme = secrets.token_hex(8), "https" if settings.ssl_certfile else "http"
    print(f"Set up your campus at {scheme}://localhost:{settings.port}")
    print(f"Until the service stops, log in with your name and this password: {password}")
    return settings.model_copy(update={"write_key": SecretStr(password)})


def _serve(settings: Settings, password: str) -> None:
    config = uvicorn.Config(
        partial(_worker_app, settings),
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        ssl_certfile=settings.ssl_certfile,
        ssl_keyfile=settings.ssl_keyfile,
        ssl_keyfile_password=password,
        # httptools drops the body after `Upgrade: h2c`, which Java's HttpClient always sends.
        http="h11",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    if settings.workers > 1:
        Multiprocess(config, sockets=[config.bind_socket()]).run()
        return
    server = uvicorn.Server(config)
    with suppress(KeyboardInterrupt):
        server.run()
    if not server.started:
        sys.exit("The service could not start. The log says why.")


def _worker_app(settings: Settings) -> ASGIApp:
    """Build one worker's app. Metrics are imported only now, once their mode is set."""
    from service.app import create_app

    start_logging(settings.log_level)
    return create_app(settings, new_state(settings))


def _check_certificate(settings: Settings, password: str) -> None:
    try:
        if settings.ssl_certfile:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(settings.ssl_certfile, settings.ssl_keyfile, password)
    except OSError as error:
        raise BadInput(f"The TLS certificate, key or password is wrong: {error}.") from None


def _check_address(settings: Settings) -> None:
    if not (settings.read_key or settings.oidc_issuer or is_loopback(settings.host)):
        raise BadInput(f"Set ROOMCAST_READ_KEY to serve on {settings.host}, or leave --host out.")
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from None
