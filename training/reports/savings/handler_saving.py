"""What one air handler saves, from its rooms' answers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.replay.air_handlers import AirHandler
from occupancy.replay.room_hours import RoomHours, RoomYear
from training.reports.savings.answers import Answers
from training.reports.savings.heat_balance import HeatBalance
from training.reports.savings.saving import Saving, priced, total
from training.reports.savings.weather import Outdoors


def run_times_of(handler: AirHandler, answers: Answers) -> Floats | None:
    """Roomcast's run times, by day and hour, where they replace the time clock."""
    settings = handler.run_settings
    return answers.run_times(handler.rooms, settings) if settings else None


class HandlerSaving:
    """One air handler's `HeatBalance`, and the saving that it gives each room."""

    def __init__(
        self,
        handler: AirHandler,
        years: Sequence[RoomYear],
        outdoors: Outdoors,
        run_times: Floats | None,
    ) -> None:
        self.handler, self.years, self._outdoors = handler, years, outdoors
        clock = handler.clock.running
        has_fans = (clock if run_times is None else clock + run_times).any(axis=1)
        self.days = np.flatnonzero(has_fans & np.any([y.may_differ() for y in years], axis=0))
        """The positions of the days on which anything can be saved or spent."""
        hours = RoomHours.of_rooms(years, self.days)
        clock = clock[self.days]
        running = clock if run_times is None else _credited(run_times[self.days], clock, hours)
        areas = np.array([year.area_ft2 for year in years], np.float32)[:, None, None]
        weather = outdoors.take(self.days, axis=0)
        self.balance = HeatBalance(hours, areas, weather, handler.plant, clock, running)

    @cached_property
    def by_room(self) -> list[Saving]:
        by_room = self._by_room_and_day.sum(axis=2, dtype=float).T.tolist()
        return [priced(figures, self.handler.plant) for figures in by_room]

    @cached_property
    def saving(self) -> Saving:
        return total(self.by_room)

    def saving_on(self, days: Ints) -> Saving:
        """The saving of all the rooms, on the consecutive days at some positions."""
        first, last = self.days.searchsorted([days[0], days[-1] + 1])
        figures = self._by_room_and_day[..., first:last].sum(axis=(1, 2), dtype=float)
        return priced(figures.tolist(), self.handler.plant)

    def saving_with(self, run_times: Floats) -> Saving:
        """The saving with other run times. Any outside today's fan hours need a new balance."""
        if run_times[self.handler.clock.running == 0].any():
            other = HandlerSaving(self.handler, self.years, self._outdoors, run_times)
            return other.balance.saving()
        balance, hours = self.balance, self.balance.hours
        running = _credited(run_times[self.days], balance.clock, hours)
        return balance.saving_with(hours.roomcast_cfm, running)

    @cached_property
    def _by_room_and_day(self) -> Floats:
        if not self.days.size:
            return np.zeros((4, len(self.years), 0), np.float32)
        return self.balance.saved_by_room_and_day()


def _credited(run_times: Floats, clock: Floats, hours: RoomHours) -> Floats:
    """The run times, without the stops while some answer is not valid: those save nothing."""
    return np.asarray(np.maximum(run_times, clock * (1 - hours.valid.min(axis=0))))
