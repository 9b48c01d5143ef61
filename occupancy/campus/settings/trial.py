"""`[trial]`: the days on which a building is given to plain design, to compare its meter."""

import datetime as dt
import hashlib

from pydantic import Field

from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.campus.settings.values import Day, Table
from occupancy.names import match_key


class TrialSettings(Table):
    buildings: tuple[str, ...] = Field(min_length=1)
    start: Day
    weeks: int = Field(16, ge=2, le=104)
    seed: int = 0

    @property
    def end(self) -> dt.date:
        """Its last day."""
        return self.start + (7 * self.weeks - 1) * ONE_DAY

    @property
    def days(self) -> list[dt.date]:
        return list(days_from(self.start, self.end))

    def draws_design(self, building: str, day: dt.date) -> bool:
        """Of each weekday's two dates in a fortnight, the lot gives one to plain design.

        A trial under way depends on this very hash, so it must never change.
        """
        if not self.start <= day <= self.end:
            return False
        fortnight, position = divmod((day - self.start).days, 14)
        week, weekday = divmod(position, 7)
        lot = f"{self.seed} {match_key(building)} {fortnight} {weekday}"
        return hashlib.sha256(lot.encode()).digest()[0] % 2 == week
