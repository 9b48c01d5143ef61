"""The finished estimate, as every kind of output takes it."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from math import isnan
from typing import Literal, NamedTuple

from occupancy.replay.air_use import AirUse
from training.reports.savings.assumptions import Assumption
from training.reports.savings.opportunities import Opportunity
from training.reports.savings.payback import Payback
from training.reports.savings.saving import Saving
from training.reports.savings.uncertainty import Swing

Grouping = Literal["room", "zone", "building"]
Seats = Literal["known", "guessed"]


class SavingRow(NamedTuple):
    """A room, a zone, a building, a month, or the whole campus."""

    name: str
    saving: Saving
    design_cfm_hours: float
    rooms: int
    guessed_rooms: int = 0
    """Those whose seats are estimated."""

    @property
    def outdoor_air_share(self) -> float:
        """The outdoor air saved, as a share of design airflow through the fan hours."""
        return self.saving.outdoor_air_cfm_hours / (self.design_cfm_hours or 1)


class StoreVersions(NamedTuple):
    """The versions of the store's timetable and model that an estimate was made from."""

    timetable: int
    model: int | None


class Alternative(NamedTuple):
    key: str
    name: str
    meaning: str
    row: SavingRow


@dataclass(frozen=True)
class Case:
    """The business case for Roomcast on a campus: its saving, and all that is said about it."""

    days: list[dt.date]
    days_without_timetable: int
    """With `is_served`, those without a record."""
    is_served: bool
    """Whether the answers are from the record of what was served, and not replayed."""
    versions: StoreVersions
    weather: str
    currency: str
    campus: SavingRow
    by_seats: dict[Seats, SavingRow]
    """The rooms whose seats a file gave, and the others. An empty group is left out."""
    low: Saving
    high: Saving
    rows: dict[Grouping, list[SavingRow]]
    has_zones: bool
    months: list[SavingRow]
    """Named like 2025-09."""
    alternatives: list[Alternative]
    opportunities: list[Opportunity]
    swings: list[Swing]
    use: AirUse
    assumptions: list[Assumption]
    notes: list[str]
    payback: Payback | None = None

    @property
    def design_air_shares(self) -> dict[str, float]:
        """The share of all rooms' fan hours that stays at design airflow, for each reason."""
        hours = Counter(self.use.doubted_hours).most_common()
        return {reason: own / self.use.room_hours for reason, own in hours}

    @property
    def remaining_air(self) -> dict[str, float]:
        """What is still asked for each of `PURPOSES`, as a share of design airflow."""
        parts = Counter(self.use.purposes).most_common()
        return {purpose: air / self.use.design for purpose, air in parts if round(air)}

    @property
    def has_prices(self) -> bool:
        return not isnan(self.campus.saving.cost)

    def measure(self, saving: Saving) -> float:
        """What everything is ranked by: money if the prices are known, or else energy."""
        return saving.cost if self.has_prices else saving.energy_kwh

    def ranked(self, grouping: Grouping) -> list[SavingRow]:
        return sorted(self.rows[grouping], key=lambda row: (-self.measure(row.saving), row.name))

    def ranked_ways(self) -> list[Alternative]:
        """Roomcast and its alternatives, the best first."""
        meaning = (
            "Air for the people expected, with a safety margin, and some for those who drop in"
        )
        ways = [Alternative("roomcast", "Roomcast", meaning, self.campus), *self.alternatives]
        return sorted(ways, key=lambda way: -self.measure(way.row.saving))

    def ranked_places(self, opportunity: Opportunity) -> list[tuple[str, Saving]]:
        return sorted(opportunity.places.items(), key=lambda place: -self.measure(place[1]))

    def ranked_swings(self) -> list[Swing]:
        return sorted(self.swings, key=lambda each: self.measure(each.down.less(each.up)))
