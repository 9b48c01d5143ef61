"""Runs BACnet and MQTT in exactly one process, whatever the number of HTTP workers."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from occupancy.errors import BadInput
from service.logs import log, log_fault, start_logging
from service.settings import Settings, read_settings
from service.state.live import new_state

_RESTART_SECONDS = 2


@contextmanager
def publishing(settings: Settings) -> Iterator[None]:
    """Check the settings, then keep the process running."""
    for protocol in _protocols(settings):
        protocol.check(settings)
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            process = multiprocessing.get_context("spawn").Process(target=_publish, daemon=True)
            process.start()
            process.join()
            if not stopping.wait(_RESTART_SECONDS):
                log("publisher_restarted", logging.ERROR, exit_code=process.exitcode)

    threading.Thread(target=supervise, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _protocols(settings: Settings) -> Iterator[ModuleType]:
    for name in ("bacnet", "mqtt"):
        try:
            if getattr(settings, name):
                yield import_module(f"service.publishing.{name}")
        except ImportError:
            raise BadInput(f"--{name} needs Roomcast's `{name}` extra. Install it.") from None


def _publish() -> None:
    """It never says goodbye: however it ends, the broker sends the will and the heartbeat stops."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_the_service, daemon=True).start()
    settings = read_settings()
    start_logging(settings.log_level)
    live = new_state(settings)

    async def serve() -> None:
        try:
            await asyncio.gather(*(each.serve(settings, live) for each in _protocols(settings)))
        except Exception:
            log_fault("publisher_failed")
        os._exit(1)

    with live.running():
        asyncio.run(serve())


def _die_with_the_service() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
