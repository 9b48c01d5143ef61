"""An audit as JSON and as CSV, for the command and the API alike."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from occupancy.audit.airflow import ShortRun, Verdict
from occupancy.audit.findings import Audit, Finding
from occupancy.campus.moments import on_the_clock
from occupancy.spreadsheet import csv_text


class _RoomFinding(TypedDict):
    room_id: Annotated[str, Field(description="The room's id.")]
    start: Annotated[str, Field(description="The time of its first reading.")]
    end: Annotated[str, Field(description="When it was over, or the sensor fell silent.")]


class ShortfallFound(_RoomFinding):
    """More people were counted than the room was ventilated for."""

    design_headcount: Annotated[int, Field(description="What was served at its worst moment.")]
    headcount: Annotated[int, Field(description="The people counted then.")]
    basis: Annotated[str, Field(description="What the served answer rested on.")]
    booked: Annotated[bool, Field(description="Whether it was in a class or booking.")]


class ExceedanceFound(_RoomFinding):
    """CO2 was over the room's limit."""

    peak_ppm: Annotated[int, Field(description="The highest reading.")]
    limit_ppm: Annotated[int, Field(description="The room's limit then.")]
    readings: Annotated[int, Field(description="How many readings in a row were over it.")]
    is_stuck: Annotated[bool, Field(description="Whether it lasted 12 hours or more in all.")]


class UnbookedUseFound(_RoomFinding):
    """People were sensed, and no class or booking accounts for them."""

    sensor: Annotated[str, Field(description="`headcount`, `co2_ppm`, `devices` or `motion`.")]
    headcount: Annotated[int, Field(description="The most people counted; 0 without a counter.")]
    design_headcount: Annotated[int, Field(description="What was served when it began.")]


class Trial(TypedDict):
    """What would have happened, had a building been declared complete."""

    building: Annotated[str, Field(description="Its name.")]
    hours: Annotated[float, Field(description="Room-hours served while it was not declared.")]
    lower_hours: Annotated[float, Field(description="Those that would have had less air.")]
    watched_hours: Annotated[float, Field(description="Those of the lower that had a sensor.")]
    shortfalls: Annotated[list[ShortfallFound], Field(description="That there would have been.")]


class ShortRunFound(TypedDict):
    """While in use, a room or a zone got under four fifths of the outdoor air that was asked."""

    start: Annotated[str, Field(description="The time of its first reading.")]
    end: Annotated[str, Field(description="The time of its last.")]
    asked_cfm: Annotated[int, Field(description="The median of what was asked.")]
    measured_cfm: Annotated[int, Field(description="The median of what was measured.")]


class AirflowFound(TypedDict):
    """Whether the air that was asked for arrived."""

    room_id: Annotated[str, Field(description="The room's id; empty for a zone.")]
    zone: Annotated[str, Field(description="The zone's name; empty for a room.")]
    verdict: Annotated[Verdict, Field(description="`ignores` never comes down when it may.")]
    reason: Annotated[str, Field(description="Why, as a sentence.")]
    short_runs: Annotated[list[ShortRunFound], Field(description="In order of time.")]


class AuditReport(TypedDict):
    """What was served, against what was measured. Hours are summed over the rooms."""

    start: Annotated[str, Field(description="The first moment audited.")]
    end: Annotated[str, Field(description="The moment after the last.")]
    rooms: Annotated[int, Field(description="How many rooms were audited.")]
    hours_by_basis: Annotated[
        dict[str, float], Field(description="Every hour. `no_service` is when no service ran.")
    ]
    unmeasured_hours: Annotated[
        float, Field(description="Hours with neither a headcount nor a CO2 reading.")
    ]
    shortfalls: Annotated[list[ShortfallFound], Field(description="By room, then time.")]
    co2_exceedances: Annotated[list[ExceedanceFound], Field(description="By room, then time.")]
    stuck_co2: Annotated[
        list[ExceedanceFound], Field(description="Those of 12 hours or more: check the sensor.")
    ]
    unbooked_use: Annotated[list[UnbookedUseFound], Field(description="By room, then time.")]
    airflow: Annotated[list[AirflowFound], Field(description="Wherever it is measured.")]
    on_trial: Annotated[list[Trial], Field(description="The buildings not declared complete.")]


_CSV_COLUMNS = (
    *("finding", "building", "room_id", "start", "end", "hours", "basis", "booked"),
    *("design_headcount", "headcount", "sensor", "peak_ppm", "limit_ppm"),
    *("zone", "verdict", "asked_cfm", "measured_cfm"),
)


def audit_report(audit: Audit) -> AuditReport:
    shown = _InCampusTime(audit)
    return AuditReport(
        start=shown.time(audit.window.start),
        end=shown.time(audit.window.end),
        rooms=len(audit.rooms),
        hours_by_basis=audit.hours_by_basis,
        unmeasured_hours=audit.unmeasured_hours,
        shortfalls=shown.findings(audit.shortfalls),
        co2_exceedances=shown.findings(audit.co2_exceedances),
        stuck_co2=shown.findings(audit.stuck_co2),
        unbooked_use=shown.findings(audit.unbooked_use),
        airflow=[
            AirflowFound(
                room_id=each.room_id,
                zone=each.zone,
                verdict=each.verdict,
                reason=each.reason,
                short_runs=shown.findings(each.short_runs),
            )
            for each in audit.airflow
        ],
        on_trial=[
            Trial(
                building=building,
                hours=own.trial_hours,
                lower_hours=own.trial_lower_hours,
                watched_hours=own.trial_watched_hours,
                shortfalls=shown.findings(own.trial_shortfalls),
            )
            for building, own in audit.on_trial().items()
        ],
    )


def audit_csv(audit: Audit) -> str:
    """A row for each finding, and for each room's hours by basis and unmeasured hours."""
    shown, rows = _InCampusTime(audit), list[dict[str, object]]()
    for room, own in zip(audit.rooms, audit.by_room(), strict=True):
        place = {"building": room.building}
        whole = place | {"room_id": room.room_id, **shown.times(*audit.window)}
        for basis, hours in own.hours_by_basis.items():
            rows.append({"finding": "hours", "basis": basis, "hours": hours, **whole})
        rows.append({"finding": "unmeasured", "hours": own.unmeasured_hours, **whole})
        kinds: dict[str, Sequence[Finding]] = {
            "shortfall": room.shortfalls,
            "co2_exceedance": room.co2_exceedances,
            "unbooked_use": room.unbooked_use,
            "trial_shortfall": room.trial_shortfalls,
        }
        for name, findings in kinds.items():
            for each, facts in zip(findings, shown.findings(findings), strict=True):
                hours = round((each.end - each.start) / 3600, 4)
                rows.append({"finding": name, "hours": hours, **place, **facts})
    for flow in audit.airflow:
        names = {"room_id": flow.room_id, "zone": flow.zone, "verdict": flow.verdict}
        rows.append({"finding": "airflow", **names, **shown.times(*audit.window)})
        rows += (
            {"finding": "short_run", **names, **run} for run in shown.findings(flow.short_runs)
        )
    return csv_text(_CSV_COLUMNS, ([row.get(name, "") for name in _CSV_COLUMNS] for row in rows))


class _InCampusTime:
    """Findings with their moments as campus time."""

    def __init__(self, audit: Audit) -> None:
        self.time = cache(lambda moment: on_the_clock(moment, audit.zone).isoformat())

    def times(self, start: int, end: int) -> dict[str, str]:
        return {"start": self.time(start), "end": self.time(end)}

    def findings(self, findings: Iterable[Finding | ShortRun]) -> list[Any]:
        time = self.time
        return [dict(f._asdict(), start=time(f.start), end=time(f.end)) for f in findings]
