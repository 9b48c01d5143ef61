"""Keeps the record of what is served.

Every process follows the answers, but only one writes: whichever wrote last. When that one stops,
another takes over, and fills the gap from what it has followed.
"""

import threading
from collections.abc import Callable

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot
from occupancy.sensors.record import RecordedSpan
from occupancy.storage.database.record import Record
from service.state.answer_log import AnswerLog, UnwrittenAnswers

WRITE_SECONDS = 5
TAKE_OVER_SECONDS = 20
"""How long the writer may be silent before another process writes."""
_SPAN_SECONDS = SECONDS_A_DAY
"""Each span repeats every room's answer, so that older ones can be deleted whole."""
_MAX_UNWRITTEN_SECONDS = 2 * SECONDS_A_DAY
"""How much is kept in memory while the database is out of reach."""


class Recorder:
    def __init__(self, record: Record) -> None:
        self._record, self._log = record, AnswerLog()
        self._following, self._writing = threading.Lock(), threading.Lock()
        self._written: tuple[UnwrittenAnswers, RecordedSpan] | None = None
        self._is_writer = False
        self._tried_at = 0

    def follow(self, present_state: Callable[[], tuple[Snapshot, int]]) -> None:
        """Note the answers up to now.

        The snapshot and the time are asked for under the lock, so they never go backwards.
        """
        with self._following:
            self._log.advance(*present_state())
            *over, present = self._log.stretches
            for stretch in (*over, present):
                stretch.drop_before(stretch.end - _MAX_UNWRITTEN_SECONDS)
            self._log.stretches = [*(s for s in over if s.start < s.end), present]

    def is_due(self, now: int) -> bool:
        """Whether to write now. The writer adds a change within a second, so audits find it."""
        has_news = self._is_writer and any(stretch.changes for stretch in self._log.stretches)
        return abs(now - self._tried_at) >= (1 if has_news else WRITE_SECONDS)

    def write(self, now: int) -> None:
        """Add to the record what has been followed, unless another process is doing so."""
        with self._writing:
            self._tried_at = now
            for stretch in list(self._log.stretches):
                if stretch.start < stretch.end:
                    self._write(stretch, now)

    def _write(self, stretch: UnwrittenAnswers, now: int) -> None:
        end = stretch.end
        last = self._record.last_span(before=end)
        own = self._written
        self._is_writer = own is None or last is None or last == own[1]  # a new process takes over
        with self._following:
            stretch.drop_before(min(last.end, end) if last else 0)
            if stretch.start >= end:
                return
            if last and not self._is_writer and abs(now - last.end) < TAKE_OVER_SECONDS:
                return
            goes_on = own == (stretch, last) and last and last.end == stretch.start
            if last and goes_on and end - last.start < _SPAN_SECONDS:
                span, changes = RecordedSpan(last.start, end), stretch.changes
            else:
                span, changes = RecordedSpan(stretch.start, end), stretch.with_every_room()
            changes = [change for change in changes if change.start < end]
        if self._record.write(span, changes, after=last):
            self._written = stretch, span
            with self._following:
                stretch.drop_before(end)
