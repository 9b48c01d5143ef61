"""An audit in plain words, for the terminal and the pages."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from occupancy.audit.findings import NO_SERVICE, Audit, Finding
from occupancy.campus.moments import on_the_clock
from occupancy.forecast.warnings import BASES
from occupancy.terminal import some_names
from occupancy.wording import counted

HOURS_MEANING: dict[str, str] = {
    **{str(basis): meaning for basis, meaning in BASES.items()},
    "fallback": "The building was told to give design airflow, for a doubt or for the trial",
    NO_SERVICE: "No service ran, so the building's own controls decided",
}
SENSOR_NAMES = {
    "headcount": "people counter",
    "co2_ppm": "CO2",
    "motion": "motion",
    "devices": "Wi-Fi",
}
CAUTION = (
    "Where airflow is not measured, this cannot show that a room had enough air: it holds what "
    "Roomcast asked for, not what the dampers gave, and CO2 is slow. Forty people in an 84-seat "
    "room with no air at all take most of an hour to pass the limit."
)


class Headline(NamedTuple):
    text: str
    needs_attention: bool


def headlines(audit: Audit) -> list[Headline]:
    shortfalls, high, unbooked = audit.shortfalls, audit.co2_exceedances, audit.unbooked_use
    in_class = sum(each.booked for each in shortfalls)
    unserved = audit.hours_by_basis[NO_SERVICE]
    compared = {kind for room in audit.rooms for kind in room.compared}
    lines = [
        _found(
            "A count was above what its room was ventilated for",
            shortfalls,
            "No count was above what was served"
            if "headcount" in compared
            else "Not measured: whether there were more people than air. That takes a counter and "
            "a running service",
        ),
        _found(
            "CO2 was over the limit",
            high,
            "No CO2 reading was over the limit"
            if any(room.has_co2 for room in audit.rooms)
            else "Not measured: CO2",
        ),
        _found(
            "Rooms were in use with no booking",
            unbooked,
            "No use without a booking was sensed"
            if compared
            else "Not measured: use without a booking. That takes a sensor and a running service",
        ),
        Headline(
            f"{_share(audit.unmeasured_hours, audit)} had no people counter or CO2 sensor "
            "reporting, so nothing is known of them.",
            audit.unmeasured_hours > audit.hours / 2,
        ),
    ]
    if shortfalls:
        where = (
            f" {in_class:,} in a class or booking, and {len(shortfalls) - in_class:,} outside one."
        )
        lines[0] = Headline(f"{lines[0].text.removesuffix('.')}:{where}", True)
    if unserved:
        text = "had no service running. They are checked for CO2 only."
        lines.append(Headline(f"{_share(unserved, audit)} {text}", unserved > audit.hours / 100))
    if stuck := sorted({each.room_id for each in audit.stuck_co2}):
        text = f"CO2 stayed high for 12 hours or more in {some_names(stuck)}. Check the sensors."
        lines.append(Headline(text, True))
    if verdicts := Counter(each.verdict for each in audit.airflow):
        found = ", ".join(f"{verdict} {number:,}" for verdict, number in verdicts.items())
        text = f"Airflow was measured in {counted(verdicts.total(), 'place')}: {found}."
        lines.insert(0, Headline(text, bool(verdicts.keys() & {"short", "ignores"})))
    return lines


def trial_verdict(building: Audit) -> Headline:
    """What its hours on trial say about declaring a building complete."""
    lower, watched = building.trial_lower_hours, building.trial_watched_hours
    if not lower:
        return Headline("Declaring it complete would have changed nothing in this time.", False)
    would = f"Declared complete, it would have had less air in {lower:,.0f} room-hours"
    if not watched:
        return Headline(f"{would}. No sensor reported in them, so they are no evidence.", True)
    would += f", of which sensors watched {watched / lower:.0%}."
    short, used = len(building.trial_shortfalls), len(building.unbooked_use)
    if not (short or used):
        return Headline(f"{would} They saw no use without a booking.", watched < lower / 2)
    return Headline(
        f"{would} A count would have been above the air {_times(short)}, and rooms were in use "
        f"with no booking {_times(used)}. Find out who books those hours before declaring it.",
        True,
    )


def period(audit: Audit) -> str:
    first, last = (
        on_the_clock(at, audit.zone) for at in (audit.window.start, audit.window.end - 1)
    )
    return f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"


def clock(moment: int, zone: dt.tzinfo) -> str:
    return f"{on_the_clock(moment, zone):%a %Y-%m-%d %H:%M}"


def length(seconds: int) -> str:
    if seconds < 60:
        return "under a minute"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:,.1f} h"


def _found(what: str, findings: Sequence[Finding], otherwise: str) -> Headline:
    if not findings:
        return Headline(f"{otherwise}.", False)
    rooms, seconds = len({f.room_id for f in findings}), sum(f.end - f.start for f in findings)
    where = f"in {counted(rooms, 'room')}"
    return Headline(f"{what} {_times(len(findings))}, {where}, for {length(seconds)} in all.", True)


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def _share(hours: float, audit: Audit) -> str:
    return f"{hours:,.0f} of {audit.hours:,.0f} room-hours ({hours / (audit.hours or 1):.0%})"
