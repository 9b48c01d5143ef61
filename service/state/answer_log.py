"""Notes each change in each room's answer, until it has been written to the record."""

from dataclasses import replace

from occupancy.campus.rooms import Room
from occupancy.forecast.serving import answer_on_a_fault, served_answer
from occupancy.forecast.snapshot import VALID_SECONDS, Snapshot, overrides_near
from occupancy.sensors.record import AnswerChange, ServedAnswer


class UnwrittenAnswers:
    """Answers followed without a break, for one set of rooms, and not yet in the record."""

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.opening: dict[str, ServedAnswer] = {}
        """Each room's answer just before `start`."""
        self.changes: list[AnswerChange] = []

    def drop_before(self, moment: int) -> None:
        """Forget the changes before a moment, but keep the answers that they left standing."""
        if moment > self.start:
            self.start = min(moment, self.end)
            self.opening |= {c.room_id: c.answer for c in self.changes if c.start < self.start}
            self.changes = [change for change in self.changes if change.start >= self.start]

    def with_every_room(self) -> list[AnswerChange]:
        """The changes, with one for every room at `start`, as a span of the record needs."""
        opening = {(i, self.start): AnswerChange(i, self.start, a) for i, a in self.opening.items()}
        return list((opening | {change[:2]: change for change in self.changes}).values())


class AnswerLog:
    """Follows every room's answer, and works one out again only when it may have changed."""

    def __init__(self) -> None:
        self.stretches: list[UnwrittenAnswers] = []
        self._snapshot: Snapshot | None = None
        self._complete: Snapshot | None = None
        self._answers: dict[str, ServedAnswer] = {}
        self._due: dict[str, int] = {}

    def advance(self, snapshot: Snapshot, now: int) -> None:
        """Note the changes up to `now` under the last snapshot, and go on under this one."""
        before = self._snapshot
        # After a longer pause every answer had lapsed: the process was asleep, or the clock jumped.
        is_unbroken = before is not None and 0 <= now - self.stretches[-1].end <= VALID_SECONDS
        if is_unbroken:
            self._follow_until(now)
        rooms = snapshot.planner.timetable.rooms
        if not is_unbroken or self._due.keys() != rooms.keys():
            self.stretches.append(UnwrittenAnswers(now))
            self._answers, self._due = {}, dict.fromkeys(rooms, now)
        elif before and snapshot is not before:
            self._due |= dict.fromkeys(_rooms_touched(before, snapshot, now), now)
        if snapshot is not before:
            if before and self._complete and before.planner is snapshot.planner:
                planner = self._complete.planner
            else:
                planner = snapshot.planner.as_if_complete()
            self._snapshot, self._complete = snapshot, replace(snapshot, planner=planner)

    def _follow_until(self, now: int) -> None:
        assert self._snapshot
        stretch, rooms = self.stretches[-1], self._snapshot.planner.timetable.rooms
        for room_id, at in self._due.items() if now > stretch.end else ():
            while at < now:
                answer, self._due[room_id] = self._answer(rooms[room_id], at)
                if answer != self._answers.get(room_id):
                    self._answers[room_id] = answer
                    stretch.changes.append(AnswerChange(room_id, at, answer))
                at = self._due[room_id]
        stretch.end = now

    def _answer(self, room: Room, at: int) -> tuple[ServedAnswer, int]:
        assert self._snapshot and self._complete
        try:
            return served_answer(room, at, self._snapshot, self._complete)
        except Exception:  # whoever asks for this answer meets the fault, and logs it
            return answer_on_a_fault(room, at, self._snapshot.planner)


def _rooms_touched(before: Snapshot, after: Snapshot, now: int) -> list[str]:
    """The rooms whose answers may differ between two snapshots."""
    rooms = after.planner.timetable.rooms
    if before.planner is not after.planner or before.faults != after.faults:
        return list(rooms)
    return [
        room_id
        for room_id, room in rooms.items()
        if before.counts.get(room_id) is not after.counts.get(room_id)
        or before.presence.get(room_id) is not after.presence.get(room_id)
        or overrides_near(room, now, before) is not overrides_near(room, now, after)
    ]
