"""Answers together the classes that are asked about in one turn of the event loop.

A forest takes half as long for each of 16 rows as for one. No request waits for others to come.
"""

import asyncio

from occupancy.forecast.snapshot import Snapshot
from service.answers import Answer
from service.classes import ClassQuestion, answer_classes

_Waiting = list[tuple[ClassQuestion, asyncio.Future[Answer]]]


class ClassPool:
    def __init__(self) -> None:
        self._waiting: _Waiting = []

    def answer(self, question: ClassQuestion, snapshot: Snapshot) -> asyncio.Future[Answer]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_all, snapshot)
        self._waiting.append((question, future := loop.create_future()))
        return future

    def _answer_all(self, snapshot: Snapshot) -> None:
        waiting, self._waiting = self._waiting, []
        _settle([each for each in waiting if not each[1].cancelled()], snapshot)


def _settle(waiting: _Waiting, snapshot: Snapshot) -> None:
    """After an error each is tried alone, so that it reaches only the request that caused it."""
    try:
        answers = answer_classes([question for question, _ in waiting], snapshot)
    except Exception as error:
        if len(waiting) == 1:
            waiting[0][1].set_exception(error)
        else:
            for each in waiting:
                _settle([each], snapshot)
    else:
        for (_, future), answer in zip(waiting, answers, strict=True):
            future.set_result(answer)
