"""Publishes each room's answer to an MQTT 5 broker, and takes counts from it if asked to."""

import asyncio
import datetime as dt
import logging
import ssl
import time
from typing import Any
from urllib.parse import unquote, urlsplit

from aiomqtt import Client, Message, MqttError, ProtocolVersion, Will
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from pydantic_core import to_json

from occupancy.errors import BadInput, RoomcastError
from service.answers import Air
from service.counts import accept_counts
from service.logs import log
from service.publishing.feed import answers
from service.settings import Settings
from service.state.live import LiveState
from service.wire import BATCH_BYTES

REPEAT_SECONDS = 60
EXPIRY_SECONDS = 150
"""The broker drops a retained value that has missed two repeats."""
KEYS = (
    *Air.__annotations__,
    "predicted_headcount",
    "basis",
    "occupied",
    "minutes_to_next_class",
    "valid",
)
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_MAX_WAIT_SECONDS = 8


def check(settings: Settings) -> None:
    _connection(settings)


def _connection(settings: Settings) -> dict[str, Any]:
    try:
        url = urlsplit(settings.mqtt.get_secret_value())
        port, is_tls = url.port or _PORTS[url.scheme], url.scheme == "mqtts"
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/"):
            raise ValueError
        tls = ssl.create_default_context(cafile=settings.mqtt_ca_file) if is_tls else None
    except OSError as error:
        raise BadInput(f"ROOMCAST_MQTT_CA_FILE holds no certificate: {error}.") from None
    except (KeyError, ValueError):  # the URL may hold a password, so it is not echoed
        raise BadInput(
            "--mqtt must read like mqtt://host or mqtts://user:password@host:8883."
        ) from None
    return {
        "hostname": url.hostname,
        "port": port,
        "username": url.username and unquote(url.username),
        "password": url.password and unquote(url.password),
        "tls_context": tls,
    }


async def serve(settings: Settings, live: LiveState) -> None:
    wait, trouble = 0.5, ""
    will = Will(f"{settings.mqtt_prefix}/status", "offline", qos=1, retain=True)
    while True:
        try:
            client = Client(
                **_connection(settings), protocol=ProtocolVersion.V5, will=will, keepalive=15
            )
            async with client, asyncio.TaskGroup() as tasks:
                log("mqtt_connected")
                wait, trouble = 0.5, ""
                tasks.create_task(_publish(client, settings.mqtt_prefix, live))
                tasks.create_task(_listen(client, settings, live))
        except* MqttError as errors:
            if trouble != str(errors.exceptions[0]):
                trouble = str(errors.exceptions[0])
                log("mqtt_unavailable", logging.ERROR, reason=trouble)
        await asyncio.sleep(wait)
        wait = min(2 * wait, _MAX_WAIT_SECONDS)


async def _publish(client: Client, prefix: str, live: LiveState) -> None:
    expiring = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
    expiring.MessageExpiryInterval = EXPIRY_SECONDS
    sent: dict[str, tuple[object, float]] = {}

    async def send(topic: str, value: object, compared: object = None) -> None:
        now, compared = time.monotonic(), compared or value
        last, when = sent.get(topic, (None, 0))
        if compared != last or now - when >= REPEAT_SECONDS:
            payload = value if isinstance(value, str) else to_json(value)
            await client.publish(f"{prefix}/{topic}", payload, retain=True, properties=expiring)
            sent[topic] = compared, now

    async for found in answers(live):
        for answer in found:
            topic, values = f"rooms/{answer['room_id']}", dict(answer)
            for key in KEYS:
                await send(f"{topic}/{key}", values[key])
            await send(topic, answer, values | {"valid_until": answer["valid_until"][:16]})
        await send("heartbeat", int(time.time()))
        await send("status", "online")


async def _listen(client: Client, settings: Settings, live: LiveState) -> None:
    """Runs with no subscription too, since this is where a lost connection shows first."""
    if settings.mqtt_counts:
        for topic in ("counts", "counts/+"):
            await client.subscribe(f"{settings.mqtt_prefix}/{topic}", qos=1)
    async for message in client.messages:
        try:
            batch = _batch(message, f"{settings.mqtt_prefix}/counts")
            await asyncio.to_thread(accept_counts, batch, live, settings.keep_counts_days)
        except RoomcastError as error:
            log("mqtt_count_refused", logging.WARNING, reason=str(error))


def _batch(message: Message, topic: str) -> bytes:
    """A batch as POST /v1/counts takes it, or one room's count now."""
    room_id = message.topic.value.removeprefix(topic).lstrip("/")
    if len(message.payload) > BATCH_BYTES:
        raise BadInput(f"A message is over {BATCH_BYTES:,} bytes.")
    if not room_id:
        return message.payload
    if message.retain:
        raise BadInput("A retained count has no time, and may be old.")
    headcount = message.payload.decode(errors="replace")
    return to_json(
        {"counts": [{"room_id": room_id, "at": dt.datetime.now(dt.UTC), "headcount": headcount}]}
    )
