"""What sensors report. Moments are seconds since 1970."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from occupancy.arrays import Flags, Ints
from occupancy.campus.rooms import Room
from occupancy.meeting import Meeting
from occupancy.ventilation.room import LS_PER_CFM

Kind = Literal["headcount", "co2_ppm", "motion", "devices", "outdoor_air_cfm"]
KINDS: tuple[Kind, ...] = get_args(Kind)
AIRFLOW: Kind = "outdoor_air_cfm"
PEOPLE_KINDS = tuple(kind for kind in KINDS if kind != AIRFLOW)
"""The kinds that tell of people, and so bear on an answer. Airflow is only for the audit."""
GivenKind = Literal[Kind, "outdoor_air_ls"]
GIVEN_KINDS: tuple[GivenKind, ...] = get_args(GivenKind)
SUMMED_KINDS: tuple[Kind, ...] = ("headcount", "devices", AIRFLOW)
"""A room's sensors of these kinds are summed. Of the others, the highest holds."""
HAND = "hand"
"""The sensor of a headcount that a person took."""
_HAND_SPELLINGS = frozenset(("hand", "handcount", "byhand", "manual", "manualcount"))
MAX_SENSOR_NAME = 200

COUNT_FRESH_SECONDS = 15 * 60
"""How long a reading of anything but CO2 speaks for its room."""
CLOCK_SKEW_SECONDS = 60
"""How far ahead of ours a sensor's clock may be."""
FOREVER = 2**40

MIN_CO2_PPM, MAX_CO2_PPM = 250, 50_000
"""Outdoor air has more than the first, and no room sensor's range reaches the second."""
MAX_CFM = 1_000_000


class Reading(NamedTuple):
    room_id: str
    at: int
    value: int
    """People, parts per million, devices on the Wi-Fi, cfm, or for motion 0 or 1."""
    kind: Kind = "headcount"
    seconds_late: int = 0
    """If not 0, `at` is when it arrived, and its sensor dated it this much earlier."""
    sensor: str = ""
    """Tells a room's sensors of one kind apart."""

    @property
    def source(self) -> "Source":
        return self.room_id, self.kind, self.sensor


Source = tuple[str, Kind, str]
"""A sensor in full: its room's id, its kind and its name."""


class Series(NamedTuple):
    """A room's readings of one kind, in order of time, with one value for each moment."""

    room_id: str
    kind: Kind
    at: Ints
    values: Ints
    sensor: str = ""

    @classmethod
    def of(
        cls, room_id: str, kind: Kind, at: ArrayLike, values: ArrayLike, sensor: str = ""
    ) -> "Series":
        """A series from readings in any order. Of two for one moment, the larger stays."""
        moments, numbers = np.asarray(at, np.int64), np.asarray(values, np.int64)
        if (moments[1:] > moments[:-1]).all():
            return cls(room_id, kind, moments, numbers, sensor)
        order = np.lexsort((numbers, moments))
        moments, numbers = moments[order], numbers[order]
        is_largest = np.append(moments[1:] != moments[:-1], True)
        return cls(room_id, kind, moments[is_largest], numbers[is_largest], sensor)

    def where(self, chosen: Flags | slice) -> "Series":
        return Series(self.room_id, self.kind, self.at[chosen], self.values[chosen], self.sensor)

    def between(self, start: int, end: int) -> "Series":
        return self.where(slice(*self.at.searchsorted((start, end))))

    def readings(self) -> list[Reading]:
        pairs = zip(self.at.tolist(), self.values.tolist(), strict=True)
        return [Reading(self.room_id, at, value, self.kind, 0, self.sensor) for at, value in pairs]

    def as_of(self, moments: Ints) -> Ints:
        """The value that is fresh at each moment, or 0."""
        latest = self.at.searchsorted(moments, "right") - 1
        is_fresh = moments < np.append(self.at, -FOREVER)[latest] + COUNT_FRESH_SECONDS
        return np.where(is_fresh, np.append(self.values, 0)[latest], 0)


class CountedMeeting(NamedTuple):
    """One count for a whole class, as from a survey."""

    meeting: Meeting
    """With the day of the count as its `date`."""
    headcount: int
    sensor: str = ""

    @property
    def starts(self) -> dt.datetime:
        """When the meeting starts, on the campus's clock."""
        midnight = dt.datetime.combine(self.meeting.date or dt.date.min, dt.time())
        return midnight + dt.timedelta(minutes=self.meeting.start_time)

    def span(self, zone: dt.tzinfo) -> tuple[int, int]:
        """The moments of its start and its end, which are at least a second apart."""
        start = int(self.starts.replace(tzinfo=zone).timestamp())
        return start, start + max(60 * self.meeting.minutes, 1)


def stored_kind(given: GivenKind) -> tuple[Kind, float]:
    """The kind that a reading is stored as, and the factor that takes it there."""
    return (AIRFLOW, 1 / LS_PER_CFM) if given == "outdoor_air_ls" else (given, 1)


def whole_value(given: GivenKind, number: float) -> tuple[Kind, int]:
    """A reading as it is stored. A flow station reads a little under 0 while its fan is off."""
    kind, factor = stored_kind(given)
    if kind == AIRFLOW:  # kept finite, and still impossible, however large it is
        number = min(max(number, 0) * factor, MAX_CFM + 1)
    return kind, round(number)


def possible_values(kind: Kind, room: Room) -> range:
    """The values that a working sensor can give in a room."""
    if kind == "co2_ppm":
        return range(MIN_CO2_PPM, MAX_CO2_PPM + 1)
    return range({"motion": 1, AIRFLOW: MAX_CFM}.get(kind, room.max_people) + 1)


def sensor_name(text: str) -> str:
    """A sensor's name as it is stored: on one line, and with each way to say so as `HAND`."""
    name = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    is_hand = "".join(filter(str.isalnum, name.lower())) in _HAND_SPELLINGS
    return HAND if is_hand else name[:MAX_SENSOR_NAME]


def as_series(readings: Iterable[Reading]) -> list[Series]:
    """A series for each sensor."""
    grouped: dict[Source, list[tuple[int, int]]] = defaultdict(list)
    for room_id, at, value, kind, _, sensor in readings:
        grouped[room_id, kind, sensor].append((at, value))
    return [
        Series.of(room_id, kind, [at for at, _ in own], [value for _, value in own], sensor)
        for (room_id, kind, sensor), own in grouped.items()
    ]


def by_sensor(room_id: str, parts: Iterable[Series]) -> list[Series]:
    """A room's readings as one series for each sensor that has any."""
    grouped: dict[tuple[Kind, str], list[Series]] = defaultdict(list)
    for part in parts:
        if len(part.at):
            grouped[part.kind, part.sensor].append(part)
    return [
        Series.of(
            room_id,
            kind,
            np.concatenate([each.at for each in own]),
            np.concatenate([each.values for each in own]),
            sensor,
        )
        for (kind, sensor), own in sorted(grouped.items())
    ]


def of_the_room(room_id: str, kind: Kind, parts: Iterable[Series]) -> Series:
    """What a room's sensors of one kind say together, whenever any was read.

    A hand count is never summed with another.
    """
    sensors = _without_repeats(by_sensor(room_id, (each for each in parts if each.kind == kind)))
    if len(sensors) < 2:
        return sensors[0]._replace(sensor="") if sensors else Series.of(room_id, kind, (), ())
    at = np.unique(np.concatenate([each.at for each in sensors]))
    values = [each.as_of(at) for each in sensors]
    if kind in SUMMED_KINDS:
        values.append(np.sum([each.as_of(at) for each in sensors if each.sensor != HAND], axis=0))
    return Series(room_id, kind, at, np.max(values, axis=0))


def _without_repeats(sensors: list[Series]) -> list[Series]:
    """Drop the unnamed sensor's readings that a named one repeats.

    A file that was imported before its trend had a name, and again since, thus counts once.
    """
    if len(sensors) < 2 or sensors[0].sensor:
        return sensors
    unnamed, *named = sensors
    for each in named:
        if each.sensor != HAND:
            is_same = np.isin(unnamed.at, each.at) & (unnamed.values == each.as_of(unnamed.at))
            unnamed = unnamed.where(~is_same)
    return [unnamed, *named]
