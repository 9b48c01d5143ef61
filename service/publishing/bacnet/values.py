"""Which objects the device has, and what each shows."""

from typing import NamedTuple

from service.publishing.points import (
    HEARTBEAT,
    NUMBERS_A_SUBJECT,
    SLOTS,
    ObjectId,
    PublishedPoint,
    point_list,
    point_of,
)
from service.publishing.rounds import HEARTBEAT_SECONDS, Round
from service.publishing.subjects import Subject

_HEARTBEAT_WRAPS_AT = 100_000


class Shown(NamedTuple):
    """An object's present value. One that is not valid has its fault flag set."""

    value: float
    valid: bool


class Values:
    """The latest round of answers, by object.

    Beside the point list, it keeps every object that a client may be bound to: one that was
    listed earlier, or that has a subscription. An object whose number means nothing any more is
    faulty, and shows the most air that it could have stood for.
    """

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._subjects: list[Subject] = []
        self._round: Round | None = None
        self.points: dict[ObjectId, PublishedPoint] = {}

    def update(self, latest: Round, subscribed: list[ObjectId]) -> bool:
        """Take up a round, and say whether the list of objects has changed."""
        self._round = latest
        if latest.roster.subjects is self._subjects:
            return False
        self._subjects = latest.roster.subjects
        points = {point.object_id: point for point in point_list(self._subjects, self._unit)}
        unlisted = {*self.points, *subscribed} - points.keys()
        points |= {object_id: _unlisted_point(object_id) for object_id in sorted(unlisted)}
        has_changed, self.points = points != self.points, points
        return has_changed

    def shown(self, object_id: ObjectId) -> Shown:
        assert self._round
        if object_id == HEARTBEAT.object_id:
            return Shown(self._round.at // HEARTBEAT_SECONDS % _HEARTBEAT_WRAPS_AT, True)
        object_type, instance = object_id
        number, digit = divmod(instance, NUMBERS_A_SUBJECT)
        key = SLOTS[object_type, digit].key
        answer = self._round.known(number) or {}
        if key not in answer:
            answer = self._round.unknown_total
        return Shown(answer[key], answer["valid"])


def _unlisted_point(object_id: ObjectId) -> PublishedPoint:
    object_type, instance = object_id
    number, digit = divmod(instance, NUMBERS_A_SUBJECT)
    return point_of(Subject("room", f"unlisted:{number}", number, (), False), object_type, digit)
