"""What needs an operator's attention, each with its evidence and its cure."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from occupancy.audit.findings import Audit
from occupancy.bookings.holds import holds_by_source
from occupancy.bookings.timetable import ROOM_LIST, Timetable
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import CAUSES, DOUBTS, WARNINGS
from occupancy.model.counters import CounterDoubt
from occupancy.sensors.co2 import CO2_SILENCE_SECONDS, latest_co2
from occupancy.sensors.readings import Reading
from occupancy.wording import counted, full_day
from service.answers.source_status import source_statuses
from service.console.days import RoomDay
from service.console.formats import Formats, duration
from service.console.words import Link, action_for, cure_for

MAX_FINDINGS = 3
_AUDIT = Link("audit", "See the audit")
_SOON_SECONDS = 2 * SECONDS_A_DAY
_UNPROVEN_DAYS = 21
"""A new term's counters have this long to prove themselves before they are a concern."""


class Finding(NamedTuple):
    text: str
    room_ids: Sequence[str] = ()


class Concern(NamedTuple):
    tone: Literal["alarm", "full", "notice"]
    """`alarm` if people may lack air, and `full` if air is being spent."""
    heading: str
    extent: str
    findings: Sequence[Finding]
    cure: str
    link: Link | None = None
    cost_cfm: float = 0
    action: Link | None = None
    """Where an operator can settle it."""


def full_air(days: Sequence[RoomDay], now: int) -> list[Concern]:
    """The rooms at full air now or later today, by cause, the costliest first."""
    by_cause: dict[str, list[RoomDay]] = defaultdict(list)
    for each in days:
        for code, spell in each.full_air.items():
            if now < spell.until:
                by_cause[code].append(each)
    concerns = [_of_one_cause(code, rooms) for code, rooms in by_cause.items()]
    return sorted(concerns, key=lambda concern: (-concern.cost_cfm, concern.heading))


def aging_sources(timetable: Timetable, now: int) -> Iterator[Concern]:
    """The sources that are stale, and those that soon will be."""
    current = [each for each in source_statuses(timetable, now) if each["current"]]
    stale = [
        Finding(f"“{each['name']}” is {duration(each['age_seconds'])} old.")
        for each in current
        if each["stale"]
    ]
    soon = [
        Finding(f"“{each['name']}” is trusted for another {duration(each['fresh_seconds'])}.")
        for each in current
        if 0 < each["fresh_seconds"] < min(_SOON_SECONDS, each["age_seconds"])
    ]
    cure, link = WARNINGS["timetable_stale"].cure, Link("sources", "See the sources")
    for heading, findings in (("Stale sources", stale), ("Soon out of date", soon)):
        if findings:
            yield Concern("notice", heading, counted(len(findings), "source"), findings, cure, link)


def held(timetable: Timetable, today: dt.date) -> Iterator[Concern]:
    """The sources that have dropped or shrunk something, which keeps its air meanwhile."""
    lost = {
        name: sum(hold.is_lost for hold in holds)
        for name, holds in holds_by_source(timetable, today).items()
    }
    nouns = {ROOM_LIST: "room"}
    over = {source.label for source in timetable.sources.values() if source.last_sound}
    findings = [
        Finding(
            f"“{name}” has dropped or shrunk {counted(number, nouns.get(name, 'booking'))}."
            + " That is over its budget, so it frees nothing and is ageing." * (name in over)
        )
        for name, number in lost.items()
        if number
    ]
    if findings:
        cure = "If the export was wrong, import a whole one. If it is right, accept it"
        extent = f"{sum(lost.values()):,} held, still given air"
        link = Link("sources#held", "Review them")
        yield Concern("notice", "Held bookings", extent, findings, cure, link)


def doubted_counters(doubts: Mapping[str, CounterDoubt], today: dt.date) -> Iterator[Concern]:
    lasting = {
        room_id: doubt
        for room_id, doubt in sorted(doubts.items())
        if doubt.reason != "unproven" or (today - doubt.since).days > _UNPROVEN_DAYS
    }
    if lasting:
        findings = [
            Finding(f"Since {full_day(doubt.since)}: {doubt.evidence}", [room_id])
            for room_id, doubt in lasting.items()
        ]
        cures = dict.fromkeys(doubt.cure for doubt in list(lasting.values())[:MAX_FINDINGS])
        cure, link = " ".join(cures).removesuffix("."), Link("audit#sensors", "See the sensors")
        extent = f"{counted(len(findings), 'room')}, with air for everyone enrolled"
        yield Concern("notice", "Doubted people counters", extent, findings, cure, link)


def high_co2(days: Sequence[RoomDay], now: int, snapshot: Snapshot) -> Iterator[Concern]:
    """The rooms whose latest reading is over the limit, whatever their state, the worst first."""
    show, high, stuck = Formats.of(snapshot.planner.campus), [], []
    over = sorted(_over_the_limit(days, now, snapshot), key=lambda e: (e[1] - e[0].value, e[0]))
    for reading, limit in over:
        taken, room_ids = show.clock(reading.at - reading.seconds_late), [reading.room_id]
        text = f"{reading.value:,} ppm at {taken}, against a limit of {limit:,}."
        if reading.room_id in snapshot.stuck_co2:
            stuck.append(Finding(f"{text} It has been over for more than 12 hours.", room_ids))
        else:
            high.append(Finding(text, room_ids))
    silent = sorted(snapshot.stuck_co2 - {reading.room_id for reading, _ in over})
    if silent:
        stuck.append(Finding("Over the limit for more than 12 hours, and then silent.", silent))
    if high:
        cure = "Air for every seat is being asked for. If CO₂ stays high, check the damper and fan"
        yield Concern("alarm", "CO₂ is over the limit now", counted(len(high), "room"), high, cure)
    if stuck:
        extent, cure = counted(len(snapshot.stuck_co2), "room"), WARNINGS["co2_stuck"].cure
        yield Concern("notice", "CO₂ sensors that seem stuck", extent, stuck, cure)


def exceedances(audit: Audit, stuck_co2: frozenset[str], show: Formats) -> Iterator[Concern]:
    """What was measured above what was served, the worst first. Stuck sensors are left out."""
    short = sorted(audit.shortfalls, key=lambda each: each.design_headcount - each.headcount)
    if short:
        findings = [
            Finding(
                f"{show.moment(each.start)}: {each.headcount:,} people were counted, with air for "
                f"{each.design_headcount:,}.",
                [each.room_id],
            )
            for each in short
        ]
        cure = "If the use is regular, get it into a source, or book the room here"
        yield Concern(
            "alarm", "More people than air", _times_in_the_last_day(short), findings, cure, _AUDIT
        )
    believed = (each for each in audit.co2_exceedances if each.room_id not in stuck_co2)
    if high := sorted(believed, key=lambda each: each.limit_ppm - each.peak_ppm):
        findings = [
            Finding(
                f"{show.moment(each.start)}: up to {each.peak_ppm:,} ppm, against a limit of "
                f"{each.limit_ppm:,}, for {duration(each.end - each.start)}.",
                [each.room_id],
            )
            for each in high
        ]
        cure = "Check that the room gets the air that is asked for, and that its use is booked"
        yield Concern(
            "alarm", "CO₂ went over the limit", _times_in_the_last_day(high), findings, cure, _AUDIT
        )


def short_of_air(audit: Audit, show: Formats) -> Iterator[Concern]:
    """The rooms and zones whose measured airflow was under what was asked."""
    findings = [
        Finding(
            (f"Zone {each.zone}, " if each.zone else "")
            + f"{show.span(run.start, run.end)}: {show.air(run.measured_cfm)}, where "
            f"{show.air(run.asked_cfm)} was asked.",
            [each.room_id] if each.room_id else [],
        )
        for each in audit.airflow
        for run in each.short_runs[-1:]
    ]
    if findings:
        extent = f"{counted(len(findings), 'place')} in the last 24 hours"
        cure = "Check the damper and the fan, and that the controller takes Roomcast's value"
        yield Concern("alarm", "Short of air", extent, findings, cure, _AUDIT)


def in_order_of_urgency(concerns: Iterable[Concern]) -> list[Concern]:
    return sorted(concerns, key=lambda concern: ("alarm", "full", "notice").index(concern.tone))


def _over_the_limit(
    days: Sequence[RoomDay], now: int, snapshot: Snapshot
) -> Iterator[tuple[Reading, int]]:
    """Each room's latest CO2 reading and its limit in ppm, if it is recent and over that."""
    for day in days:
        latest = latest_co2(snapshot.counts.get(day.room.room_id, ()))
        if latest and now - latest.at < CO2_SILENCE_SECONDS:
            limit = snapshot.planner.campus.co2_limit_ppm(day.space.space_type)
            if latest.value > limit:
                yield latest._replace(room_id=day.room.room_id), limit


def _times_in_the_last_day(events: Sequence[object]) -> str:
    times = "Once" if len(events) == 1 else counted(len(events), "time")
    return f"{times} in the last 24 hours"


def _of_one_cause(code: str, days: list[RoomDay]) -> Concern:
    """The concern for one cause of full air. Rooms with the same evidence make one finding."""
    days.sort(key=lambda each: (-each.full_air[code].cost_cfm, each.room.room_id))
    rooms_by_evidence: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in days:
        rooms_by_evidence[each.full_air[code].evidence].append(each.room.room_id)
    findings = [
        Finding(" ".join(sentences[:2]), room_ids)
        for sentences, room_ids in rooms_by_evidence.items()
    ]
    return Concern(
        "full",
        DOUBTS[code].heading,
        f"{CAUSES[DOUBTS[code].cause]}: {counted(len(days), 'room')} at full air",
        findings,
        cure_for(code, [each.room for each in days]),
        Link(f"rooms?cause={code}", "Show the rooms"),
        sum(each.full_air[code].cost_cfm for each in days),
        action_for(code, [each.room for each in days]),
    )
