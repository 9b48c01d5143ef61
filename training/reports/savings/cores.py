"""Shares a long piece of work among the machine's cores."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_PROCESSES = 4
"""Each comes to hold a copy of the timetable."""


def usable_cores() -> int:
    """How many processes may share work. Forking is safe only on Linux, with no other thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), MAX_PROCESSES)


def map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> list[Result]:
    """The result for each item, in order, from this process and forks of it.

    The forks inherit the work, so only results are pickled. The share of one that fails or is
    killed is done again here, where any error is raised as usual.
    """
    own, *shares = (items[first::processes] for first in range(processes))
    receivers = [_start_fork(work, share) for share in shares]
    results = [list(map(work, own))]
    for receiver, share in zip(receivers, shares, strict=True):
        try:
            with receiver:
                results.append(receiver.recv())
        except (EOFError, OSError):
            results.append(list(map(work, share)))
    return [results[at % processes][at // processes] for at in range(len(items))]


def _start_fork(work: Callable[[Item], Result], share: Sequence[Item]) -> Connection:
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def send_results() -> None:
        receiver.close()  # or it would wait for ever to send to a parent that has been killed
        with suppress(Exception, KeyboardInterrupt):
            sender.send(list(map(work, share)))

    with sender, suppress(OSError):
        multiprocessing.get_context("fork").Process(target=send_results, daemon=True).start()
    return receiver
