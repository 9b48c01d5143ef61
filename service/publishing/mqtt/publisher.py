"""Publishes every answer to an MQTT 5 broker, at a steady pace, and reconnects by itself."""

import asyncio
import logging
import time

from aiomqtt import MqttError

from service.logs import log
from service.monitoring.publisher_health import Health
from service.publishing.mqtt.connection import Broker, connection_options, failure_reason
from service.publishing.mqtt.intake import receive_readings
from service.publishing.mqtt.outbox import REPEAT_SECONDS, Outbox
from service.publishing.mqtt.topics import Topics
from service.publishing.rounds import HEARTBEAT_SECONDS, in_turns, rounds
from service.settings import Settings
from service.state.live import LiveState

DEFAULT_RATE = 80
"""Messages a second. With bursts it stays under the 100 that AWS IoT Core allows."""
_FULL_PASS_SECONDS = 40
"""A larger campus is sent fast enough for all its topics to go out in this time."""
_IN_FLIGHT = 10
_IDLE_SECONDS = 0.1
_BURST_SECONDS = 0.05
_MIN_RECONNECT_SECONDS, _MAX_RECONNECT_SECONDS = 1, 8


def check(settings: Settings) -> None:
    connection_options(settings)


async def serve(settings: Settings, live: LiveState, health: Health) -> None:
    """Publish until cancelled, and connect again whenever the connection fails."""
    wait, trouble = _MIN_RECONNECT_SECONDS, ""

    async def publish() -> None:
        nonlocal wait, trouble
        async with Broker(settings) as broker, asyncio.TaskGroup() as tasks:
            log("mqtt_connected")
            wait, trouble = _MIN_RECONNECT_SECONDS, ""
            tasks.create_task(receive_readings(broker, settings, live))
            _Session(broker, settings, health).start(live, tasks)

    while True:
        try:
            # In a task of its own, since a failing TaskGroup can leave its task marked cancelled.
            await asyncio.create_task(publish())
        except* MqttError as errors:
            health.fail()
            if trouble != (reason := failure_reason(errors.exceptions[0])):
                trouble = reason
                log("mqtt_unavailable", logging.ERROR, reason=reason)
        if (task := asyncio.current_task()) and task.cancelling():  # an error can hide it
            raise asyncio.CancelledError
        await asyncio.sleep(wait)
        wait = min(2 * wait, _MAX_RECONNECT_SECONDS)


class _Session:
    """All that is published during one connection."""

    def __init__(self, broker: Broker, settings: Settings, health: Health) -> None:
        self._broker, self._settings, self._health = broker, settings, health
        self._outbox = Outbox()
        self._round_at = 0
        """The moment of the latest round of answers."""
        self._next_turn = 0.0
        self._reported: set[str] = set()

    def start(self, live: LiveState, tasks: asyncio.TaskGroup) -> None:
        tasks.create_task(self._fill_outbox(live))
        tasks.create_task(self._send_heartbeats())
        for _ in range(_IN_FLIGHT):
            tasks.create_task(self._empty_outbox())

    async def _fill_outbox(self, live: LiveState) -> None:
        topics = Topics(single_values=self._settings.mqtt_topics == "all")
        async for latest in rounds(live):
            subjects = latest.roster.subjects
            async for subject in in_turns(subjects + topics.forgotten(subjects)):
                for change in topics.changes(subject, latest.answer(subject)):
                    self._outbox.put(*change, time.monotonic())
            self._round_at = latest.at
            if len(self._outbox) > self._rate() * REPEAT_SECONDS:
                self._log_once(
                    "mqtt_rate_too_low",
                    f"{len(self._outbox):,} topics cannot be sent each minute at {self._rate()} a "
                    "second. Raise ROOMCAST_MQTT_MAX_RATE, or set ROOMCAST_MQTT_TOPICS=json.",
                )

    async def _empty_outbox(self) -> None:
        while True:
            await self._wait_for_turn()
            if not self._round_at or not (message := self._outbox.take(time.monotonic())):
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            if message.is_repeat:
                await self._broker.send(message.topic, message.payload, confirmed=False)
            elif await self._send_confirmed(message.topic, message.payload):
                self._outbox.accepted(message.topic)
            else:
                self._outbox.refused(message.topic, time.monotonic())

    async def _send_heartbeats(self) -> None:
        """Send the heartbeat and `online`, but only while the broker has every current value."""
        last_beat, is_online = 0, False
        while True:
            await asyncio.sleep(_IDLE_SECONDS)
            self._health.backlog = self._outbox.backlog
            if not self._outbox.is_current(time.monotonic()):
                self._health.fail()
                if is_online:
                    await self._send_confirmed("status", b"offline")
                last_beat, is_online = 0, False
            elif (beat := self._round_at // HEARTBEAT_SECONDS) != last_beat:
                is_beating = await self._send_confirmed("heartbeat", b"%d" % self._round_at)
                last_beat, is_online = beat, await self._send_confirmed("status", b"online")
                if is_beating and is_online:
                    self._health.beat()

    async def _send_confirmed(self, topic: str, payload: bytes) -> bool:
        if refusal := await self._broker.send(topic, payload, confirmed=True):
            prefix = self._settings.mqtt_prefix
            self._log_once(
                "mqtt_publish_refused",
                f"The broker refused {prefix}/{topic}: {refusal}. "
                f"Its access rules and quotas must let this client publish to {prefix}/#.",
            )
        return not refusal

    async def _wait_for_turn(self) -> None:
        now = time.monotonic()
        self._next_turn = max(self._next_turn, now - _BURST_SECONDS) + 1 / self._rate()
        await asyncio.sleep(self._next_turn - now)

    def _rate(self) -> int:
        needed = len(self._outbox) // _FULL_PASS_SECONDS
        return self._settings.mqtt_max_rate or max(DEFAULT_RATE, needed)

    def _log_once(self, event: str, reason: str) -> None:
        """Log each kind of trouble once a connection."""
        if event not in self._reported:
            self._reported.add(event)
            log(event, logging.ERROR, reason=reason)
