"""Delivers change-of-value notifications, at a pace that each client can take."""

import asyncio
import logging
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from bacpypes3.apdu import ErrorRejectAbortNack
from bacpypes3.basetypes import ErrorCode
from bacpypes3.pdu import Address, IPv4Address, RemoteStation

from service.logs import log
from service.publishing.bacnet.subscriptions import Client, Key, Subscriptions, Terms

MAX_IN_FLIGHT = 16
"""Notifications to one client. BACnet has 256 invoke ids, and the library spins without one."""
UNCONFIRMED_A_SECOND = 500
RETRY_SECONDS = 2.0
MAX_UNKNOWN_REPLIES = 5
"""After a client has said this often that it knows no such subscription, it is dropped."""


@dataclass
class _Queue:
    """One client's subscriptions that wait for a notification. Each is sent its latest value."""

    waiting: OrderedDict[Key, None] = field(default_factory=OrderedDict)
    senders: int = 0
    is_failing: bool = False


class CovSender:
    """Sends notifications. A confirmed one is repeated until acknowledged or unsubscribed."""

    def __init__(
        self, subscriptions: Subscriptions, send: Callable[[Key, Terms], Awaitable[None]]
    ) -> None:
        self._subscriptions, self._send = subscriptions, send
        self._queues: dict[Client, _Queue] = defaultdict(_Queue)
        self._in_flight: dict[Key, bool] = {}
        """Those being sent, each with whether its value has changed again meanwhile."""
        self._unknown_replies: Counter[Key] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def backlog(self) -> int:
        return len(self._in_flight) + sum(len(queue.waiting) for queue in self._queues.values())

    def notify(self, key: Key) -> None:
        if key in self._in_flight:  # sent now, it could be overtaken by a retry of the older value
            self._in_flight[key] = True
            return
        queue = self._queues[key.client]
        queue.waiting[key] = None
        if queue.senders < MAX_IN_FLIGHT:
            queue.senders += 1
            task = asyncio.create_task(self._drain(key.client, queue))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _drain(self, client: Client, queue: _Queue) -> None:
        while queue.waiting:
            key, _ = queue.waiting.popitem(last=False)
            if not (terms := self._subscriptions.terms(key)):
                continue
            self._in_flight[key] = False
            is_delivered = await self._deliver(key, terms, queue)
            has_news = self._in_flight.pop(key)
            if has_news or not is_delivered:
                queue.waiting[key] = None
        queue.senders -= 1
        if not queue.senders:
            del self._queues[client]

    async def _deliver(self, key: Key, terms: Terms, queue: _Queue) -> bool:
        try:
            await self._send(key, terms)
        except (ErrorRejectAbortNack, Exception) as error:  # the first is no Exception
            self._note_failure(key, error, queue)
            await asyncio.sleep(RETRY_SECONDS)
            return False
        queue.is_failing = False
        self._unknown_replies.pop(key, None)
        if not terms.confirmed:
            await asyncio.sleep(MAX_IN_FLIGHT / UNCONFIRMED_A_SECOND)
        return True

    def _note_failure(self, key: Key, error: BaseException, queue: _Queue) -> None:
        if getattr(error, "errorCode", None) == ErrorCode.unknownSubscription:
            self._unknown_replies[key] += 1
            if self._unknown_replies[key] >= MAX_UNKNOWN_REPLIES:
                del self._unknown_replies[key]
                self._subscriptions.remove(key)
        elif not queue.is_failing:
            queue.is_failing = True
            client = str(address_of(key.client))
            log("bacnet_notification_failed", logging.WARNING, client=client, reason=str(error))


def client_at(address: Address) -> Client:
    return Client(address.addrNet or 0, bytes(address.addrAddr))


def address_of(client: Client) -> Address:
    return RemoteStation(*client) if client.network else IPv4Address(client.mac)
