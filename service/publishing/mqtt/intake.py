"""Takes sensors' readings from the broker."""

import asyncio
import datetime as dt
import logging

from aiomqtt import Client, Message
from pydantic_core import to_json

from occupancy.errors import BadInput, RoomcastError
from occupancy.sensors.readings import GIVEN_KINDS
from service.changes.readings import take_readings
from service.logs import log
from service.requests.bodies import BATCH_BYTES
from service.settings import Settings
from service.state.live import LiveState


async def receive_readings(client: Client, settings: Settings, live: LiveState) -> None:
    """Store the readings that arrive, and log those that are refused.

    It runs with no subscription too, since this is where a lost connection shows first.
    """
    topic = f"{settings.mqtt_prefix}/counts"
    if settings.mqtt_counts:
        for pattern in (topic + "/+" * levels for levels in range(4)):
            (reason_code,) = await client.subscribe(pattern, qos=1)
            if getattr(reason_code, "is_failure", False):
                reason = f"The broker refused {pattern}: {reason_code}. Check its access rules."
                log("mqtt_subscribe_refused", logging.ERROR, reason=reason)
    async for message in client.messages:
        try:
            batch = _batch(message, topic, live.clock())
            intake = await asyncio.to_thread(take_readings, batch, live)
            reasons = [f"{each.field}: {each.message}" for each in intake.refused]
        except RoomcastError as error:
            reasons = [str(error)]
        if reasons:
            log("mqtt_count_refused", logging.WARNING, topic=message.topic.value, reason=reasons[0])


def _batch(message: Message, topic: str, now: float) -> bytes:
    """A message as a body for POST /v1/counts. One on a room's topic is a reading taken now."""
    if len(message.payload) > BATCH_BYTES:
        raise BadInput(f"A message is over {BATCH_BYTES:,} bytes.")
    if message.topic.value == topic:
        return message.payload
    room_id, kind, sensor, *_ = *message.topic.value.removeprefix(f"{topic}/").split("/"), "", ""
    if kind and kind not in GIVEN_KINDS:
        raise BadInput(f"After the room, the topic may name one of {', '.join(GIVEN_KINDS)}.")
    if message.retain:
        raise BadInput("A retained reading has no time, and may be old.")
    reading = {
        "room_id": room_id,
        "sensor": sensor or None,
        "at": dt.datetime.fromtimestamp(now, dt.UTC),
        kind or "headcount": message.payload.decode(errors="replace").strip(),
    }
    return to_json({"counts": [reading]})
