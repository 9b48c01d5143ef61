"""Runs each protocol in one process of its own, and restarts one that crashes or hangs."""

import asyncio
import logging
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from occupancy.errors import BadInput
from occupancy.terminal import prepare_process
from service.logs import log, log_fault, start_logging
from service.monitoring.publisher_health import FOLDER_VARIABLE, Health, save_health
from service.settings import Settings
from service.state.live import new_state

PROTOCOLS = ("bacnet", "mqtt")
MAX_START_SECONDS = 120
MAX_HANG_SECONDS = 20
_REPORT_SECONDS = 0.5
_RESTART_SECONDS = 2
"""The least time from one start to the next, so that a publisher which cannot start idles."""


@contextmanager
def publishing(settings: Settings) -> Iterator[None]:
    """Check the settings, then keep a publisher running for each protocol that they name."""
    if settings.bacnet_bbmd and not settings.bacnet:
        raise BadInput("--bacnet-bbmd needs --bacnet, with this machine's address.")
    protocols = [name for name in PROTOCOLS if getattr(settings, name)]
    for protocol in protocols:
        _publisher(protocol).check(settings)
    if not protocols:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="roomcast-") as folder:
        os.environ[FOLDER_VARIABLE] = folder
        watchdogs = [Watchdog(protocol, settings, Path(folder)) for protocol in protocols]
        for watchdog in watchdogs:
            watchdog.start()
        try:
            yield
        finally:
            for watchdog in watchdogs:
                watchdog.stop()
            del os.environ[FOLDER_VARIABLE]


class Watchdog(threading.Thread):
    """Runs one publisher, and restarts it once its event loop stops sending reports."""

    def __init__(self, protocol: str, settings: Settings, folder: Path) -> None:
        super().__init__(daemon=True)
        self._protocol, self._settings, self._folder = protocol, settings, folder
        self._stopping = threading.Event()
        self._restarts = 0
        self._save(Health())

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        while True:
            earliest_restart = time.monotonic() + _RESTART_SECONDS
            try:
                reason = self._run_once()
            except OSError as error:
                reason = f"It could not start: {error}."
            self._save(Health())
            if self._stopping.wait(max(earliest_restart - time.monotonic(), 0)):
                return
            self._restarts += 1
            log("publisher_restarted", logging.ERROR, protocol=self._protocol, reason=reason)

    def _run_once(self) -> str:
        """Run the publisher until it ends or hangs, and say which.

        It is always killed, never asked to stop: the broker then sends its last will.
        """
        context = multiprocessing.get_context("spawn")
        reports, sender = context.Pipe(duplex=False)
        process = context.Process(
            target=_publish, args=(self._protocol, self._settings, sender), daemon=True
        )
        with reports:
            with sender:
                process.start()
            log("publisher_started", protocol=self._protocol, pid=process.pid)
            try:
                self._follow(reports)
                return "It hung."
            except EOFError:
                return "It ended."
            finally:
                process.kill()
                process.join()

    def _follow(self, reports: Connection) -> None:
        deadline = time.monotonic() + MAX_START_SECONDS
        while not self._stopping.is_set():
            if reports.poll(_REPORT_SECONDS):
                self._save(reports.recv())
                deadline = time.monotonic() + MAX_HANG_SECONDS
            elif time.monotonic() > deadline:
                return

    def _save(self, health: Health) -> None:
        with suppress(OSError):  # the last report then ages, and the metric falls to 0
            save_health(self._folder, self._protocol, replace(health, restarts=self._restarts))


def _publisher(protocol: str) -> ModuleType:
    try:
        return import_module(f"service.publishing.{protocol}.publisher")
    except ImportError:
        raise BadInput(f"--{protocol} needs Roomcast's `{protocol}` extra. Install it.") from None


def _publish(protocol: str, settings: Settings, reports: Connection) -> None:
    """Run a publisher, in its own process, until it fails."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_the_service, daemon=True).start()
    prepare_process()
    start_logging(settings.log_level)
    live, health = new_state(settings), Health()

    async def serve_and_report() -> None:
        serving = asyncio.create_task(_publisher(protocol).serve(settings, live, health))
        while not serving.done():
            reports.send(health)
            await asyncio.wait([serving], timeout=_REPORT_SECONDS)
        serving.result()

    try:
        # Windows' default loop cannot watch a socket, which the MQTT client needs.
        with live.running():
            asyncio.SelectorEventLoop().run_until_complete(serve_and_report())
    except Exception:
        log_fault("publisher_failed", protocol=protocol)
    finally:
        os._exit(1)


def _exit_with_the_service() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
