"""Serves every answer as the objects of a BACnet/IP device."""

import asyncio
import logging
from typing import Any

from service.logs import log
from service.monitoring.publisher_health import Health
from service.publishing.bacnet.application import DeviceApplication
from service.publishing.bacnet.cov_sender import CovSender
from service.publishing.bacnet.network import (
    check_addresses,
    is_registered,
    network_port,
    register_again,
)
from service.publishing.bacnet.objects import new_device
from service.publishing.bacnet.subscriptions import Subscriptions
from service.publishing.bacnet.values import Values
from service.publishing.rounds import rounds
from service.settings import Settings
from service.state.live import LiveState

REGISTRATION_CHECK_SECONDS = 15.0


def check(settings: Settings) -> None:
    check_addresses(settings)


async def serve(settings: Settings, live: LiveState, health: Health) -> None:
    """Run the device until cancelled."""
    folder = settings.bacnet_folder or settings.store
    all_rounds = rounds(live)
    latest = await anext(all_rounds)
    subscriptions = Subscriptions(folder / f"bacnet-{settings.bacnet_device}.db")
    # The port opens only now, so that no client finds a device without its rooms.
    application = DeviceApplication.from_object_list([new_device(settings), network_port(settings)])
    application.start(Values(settings.bacnet_units), subscriptions)
    (link,) = application.link_layers.values()
    try:
        async with asyncio.TaskGroup() as tasks:
            if settings.bacnet_bbmd:
                tasks.create_task(_stay_registered(link, settings.bacnet_bbmd))
            tasks.create_task(_report_backlog(application.cov_sender, health))
            while True:
                application.show(latest)
                await application.notify_changes()
                if subscriptions.trouble or (settings.bacnet_bbmd and not is_registered(link)):
                    health.fail()
                else:
                    health.beat()
                latest = await anext(all_rounds)
    finally:
        application.close()


async def _report_backlog(sender: CovSender, health: Health) -> None:
    while True:
        await asyncio.sleep(1)
        health.backlog = sender.backlog


async def _stay_registered(link: Any, bbmd: str) -> None:
    was_registered = True
    while True:
        await asyncio.sleep(REGISTRATION_CHECK_SECONDS)
        registered = is_registered(link)
        if not registered:
            register_again(link)
        if was_registered and not registered:
            cure = "Check its address, and that it accepts foreign devices."
            reason = f"{bbmd} is not registering. {cure}"
            log("bacnet_bbmd_unavailable", logging.ERROR, reason=reason)
        was_registered = registered
