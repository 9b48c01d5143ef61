"""Decides which message goes to the broker next.

First come the changes that raise a room's air, then other changes, then repeats. A topic waits at
most once, and is sent the value that it has when its turn comes.
"""

from collections import OrderedDict
from typing import NamedTuple

REPEAT_SECONDS = 60
RETRY_SECONDS = 10
MAX_WAIT_SECONDS = 60
"""When a rise has waited this long, the published values can no longer be called current."""


class Outgoing(NamedTuple):
    topic: str
    payload: bytes
    is_repeat: bool


class Outbox:
    """The messages that wait for the broker. Times are seconds on any steady clock."""

    def __init__(self) -> None:
        self._payloads: dict[str, bytes] = {}
        self._rises: OrderedDict[str, float] = OrderedDict()
        self._changes: OrderedDict[str, float] = OrderedDict()
        self._refused: OrderedDict[str, float] = OrderedDict()
        self._sent: OrderedDict[str, float] = OrderedDict()
        self._unaccepted: set[str] = set()
        """The topics that the broker refused last time, or was never sent."""
        self._has_been_complete = False
        """Whether the broker has once had every topic."""

    def __len__(self) -> int:
        return len(self._payloads)

    @property
    def backlog(self) -> int:
        return len(self._rises) + len(self._changes) + len(self._refused)

    def put(self, topic: str, payload: bytes, is_rise: bool, now: float) -> None:
        """Queue a topic's new value. Its first value counts as a rise."""
        if topic not in self._payloads:
            is_rise = True
            if not self._has_been_complete:
                self._unaccepted.add(topic)
        self._payloads[topic] = payload
        self._sent.pop(topic, None)
        self._refused.pop(topic, None)
        if is_rise:
            self._changes.pop(topic, None)
            self._rises.setdefault(topic, now)
        elif topic not in self._rises:
            self._changes.setdefault(topic, now)

    def take(self, now: float) -> Outgoing | None:
        """The most urgent message that is due, if any is."""
        queues = (
            (self._rises, 0),
            (self._refused, RETRY_SECONDS),
            (self._changes, 0),
            (self._sent, REPEAT_SECONDS),
        )
        for queue, wait in queues:
            if queue and _longest_wait(queue, now) >= wait:
                topic, _ = queue.popitem(last=False)
                self._sent[topic] = now
                return Outgoing(topic, self._payloads[topic], is_repeat=queue is self._sent)
        return None

    def accepted(self, topic: str) -> None:
        self._unaccepted.discard(topic)
        self._has_been_complete |= not self._unaccepted

    def refused(self, topic: str, now: float) -> None:
        self._unaccepted.add(topic)
        if self._sent.pop(topic, None) is not None:  # otherwise a newer value already waits
            self._refused[topic] = now

    def is_current(self, now: float) -> bool:
        """Whether the broker has every topic, and no rise is overdue."""
        if not self._has_been_complete or self._unaccepted:
            return False
        return _longest_wait(self._rises, now) < MAX_WAIT_SECONDS


def _longest_wait(queue: OrderedDict[str, float], now: float) -> float:
    return now - next(iter(queue.values()), now)
