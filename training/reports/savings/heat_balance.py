"""Sets ways of ventilating one air handler's rooms against design airflow."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats, Ints
from occupancy.campus.settings.energy import EnergySettings
from occupancy.replay.room_hours import RoomHours
from training.reports.savings.room_loads import TINY, RoomGains, gains, setback_loads
from training.reports.savings.saving import Saving, priced
from training.reports.savings.systems import Loads, system_loads
from training.reports.savings.weather import Outdoors


class Operation(NamedTuple):
    """A way to run an air handler."""

    cfm: Floats
    """The least outdoor air while the fans run, by room, day and hour."""
    running: Floats
    """The share of the time for which they do, by day and hour."""

    @property
    def mean_cfm(self) -> Floats:
        return self.cfm * self.running


@dataclass(frozen=True)
class HeatBalance:
    """One air handler's heat balance at design airflow, and at other airflows.

    Its arrays hold only the days on which something may be saved.
    """

    hours: RoomHours
    area_ft2: Floats
    outdoors: Outdoors
    plant: EnergySettings
    clock: Floats
    """The share of each hour for which today's time clock runs the fans, by day and hour."""
    running: Floats
    """The same under Roomcast."""

    def on(self, days: Ints) -> "HeatBalance":
        return HeatBalance(
            RoomHours(*(field.take(days, axis=1) for field in self.hours)),
            self.area_ft2,
            self.outdoors.take(days, axis=0),
            self.plant,
            self.clock[days],
            self.running[days],
        )

    def saving(self) -> Saving:
        """Roomcast's saving for the air handler as a whole. One pass balances it and design."""
        stacked = map(np.array, zip(self._design, self._roomcast, strict=True))
        both = self._loads(Operation(*stacked))
        before, after = (Loads(both.rooms[:, way], both.shared[:, way]) for way in (0, 1))
        return self._difference(before, after, self._roomcast)

    def saving_with(self, cfm: Floats, running: Floats | None = None) -> Saving:
        """The saving with other air; and with other run times, if any, within the fan hours."""
        running = self.running if running is None else running
        operation = Operation(self._in_fan_hours(cfm), self._in_fan_hours(running))
        return self._difference(self._design_loads, self._loads(operation), operation)

    def saved_by_room_and_day(self) -> Floats:
        """The kWh of heating, cooling and fans, then the cfm-hours, that Roomcast saves.

        What the air handler itself saves is shared among its rooms by the outdoor air that each
        gave up in that hour. What it spends on rooms that need more than design is worked out
        first, and charged to those rooms alone.
        """
        design, roomcast = self._design, self._roomcast
        raised = Operation(*map(np.maximum, design, roomcast))
        is_raised = not all(map(np.array_equal, raised, design))
        raised_loads = self._loads(raised) if is_raised else self._design_loads
        figures = _shared_out(raised, raised_loads, roomcast, self._loads(roomcast))
        if is_raised:
            figures += _shared_out(design, self._design_loads, raised, raised_loads)
        return figures

    def _difference(self, before: Loads, after: Loads, operation: Operation) -> Saving:
        """The saving from the loads at design airflow to those of an operation."""
        wh = (before.shared - after.shared).sum(axis=(1, 2), dtype=float)
        wh[:2] += (before.rooms - after.rooms).sum(axis=(1, 2, 3))
        cfm_hours = float((self._design.mean_cfm - operation.mean_cfm).sum())
        return priced([*(wh / 1000).tolist(), cfm_hours], self.plant)

    def _loads(self, operation: Operation) -> Loads:
        """Without the loads of the time for which today's clock stops the fans: those cancel."""
        loads = system_loads(self._rooms, *operation, self._weather, self.plant)
        if (also_stopped := self._design.running - operation.running).any():
            for use, watts in enumerate(setback_loads(self._rooms, self._weather, self.plant)):
                loads.rooms[use] += also_stopped[..., None, :, :] * watts
        return loads

    def _in_fan_hours(self, values: Floats) -> Floats:
        return values.take(self._fan_hours, axis=-1)

    @cached_property
    def _fan_hours(self) -> Ints:
        """The hours of the day in which a fan ever runs. In the others nothing differs."""
        return np.flatnonzero((self.clock + self.running).any(axis=0))

    @cached_property
    def _weather(self) -> Outdoors:
        return self.outdoors.take(self._fan_hours, axis=1)

    @cached_property
    def _rooms(self) -> RoomGains:
        hours = self.hours
        full_design = hours.design_cfm.max(axis=(1, 2), keepdims=True)
        gained = gains(self.area_ft2, hours.people, hours.in_use, self.outdoors, self.plant)
        return RoomGains(self.area_ft2, full_design, *map(self._in_fan_hours, gained))

    @cached_property
    def _design(self) -> Operation:
        return Operation(*map(self._in_fan_hours, (self.hours.design_cfm, self.clock)))

    @cached_property
    def _design_loads(self) -> Loads:
        return self._loads(self._design)

    @cached_property
    def _roomcast(self) -> Operation:
        return Operation(*map(self._in_fan_hours, (self.hours.roomcast_cfm, self.running)))


def _shared_out(before: Operation, old: Loads, after: Operation, new: Loads) -> Floats:
    """What is saved by room and day, for a change that moves every room's air the same way."""
    given_up = before.mean_cfm - after.mean_cfm
    share = np.abs(given_up)
    share /= share.sum(axis=0) + TINY
    figures = np.zeros((4, *given_up.shape[:2]), np.float32)
    figures[:3] = np.einsum("udh,rdh->urd", old.shared - new.shared, share)
    figures[:2] += np.einsum("urdh->urd", old.rooms - new.rooms)
    figures[:3] /= 1000
    figures[3] = np.einsum("rdh->rd", given_up)
    return figures
