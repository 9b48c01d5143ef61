"""Prints what an import changed, what each source holds, and which rooms are at full air."""

import datetime as dt
import shlex
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.freshness import freshness
from occupancy.bookings.holds import Hold, holds_by_source, holds_of, holds_of_rooms
from occupancy.bookings.losses import BUDGET_SHARE
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import ROOM_LIST, Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.planner import Planner
from occupancy.forecast.warnings import CAUSES, DOUBTS
from occupancy.model.fitted import Model
from occupancy.terminal import print_some, print_table, some_names
from training.inputs.importing.importer import Import
from training.inputs.importing.sources import SourceUpdate

_SHOWN_LABORATORIES = 60
_SHOWN_EVIDENCE = 3


def print_import(result: Import, model: Model) -> None:
    timetable = result.timetable
    for update in result.updates:
        _print_update(update, timetable)
    print_held(ROOM_LIST, list(holds_of_rooms(timetable)))
    for update in result.ageing:
        age = (update.export.offered or update.export.date) - update.export.date
        print(
            f"{update.source.label} has not changed for {age.days} days, so it goes stale while it "
            "still covers days to come. Export it again, or save it anew and give --as-of."
        )
    renames = timetable.likely_renames.items()
    print_some(
        "Rooms that seem to have been renamed. Add the building's old name to [aliases], or run",
        [f"roomcast rooms rename {old} {new}" for old, new in renames],
    )
    if any(source.room_ids for source in timetable.sources.values()):
        _print_full_air(result, model)
    _print_faults(result.faults)
    for line in (*_idle_settings(timetable), *_advice(timetable)):
        print(line)


def print_sources(timetable: Timetable, faults: Sequence[Doubt]) -> None:
    now = int(time.time())
    rows = [_source_row(source, timetable, now) for source in timetable.sources.values()]
    never = (name for name in timetable.campus.feeds if name not in timetable.sources)
    rows += [(name, "feed", "", "", "never synced", "", "", "", "") for name in never]
    header = ("Source", "Kind", "Date", "Age", "State", "Days", "Buildings", "Bookings", "Held")
    print_table("Sources", header, rows)
    for name, holds in holds_by_source(timetable).items():
        print_held(name, holds)
    for line in (line for source in timetable.sources.values() for line in alarms(source)):
        print(line)
    _print_faults(faults)


def print_held(name: str, holds: Sequence[Hold], most: int = 10) -> None:
    """The first holds and doubts of a source or the room list, each with its id."""
    print_some(f"Held or in doubt in {name}", [hold.line for hold in holds], most)
    if holds:
        named = "rooms" if name == ROOM_LIST else shlex.quote(name)
        rest = f"`roomcast sources held {named}` lists them all, and " * (len(holds) > most)
        print(f"  {rest}`roomcast sources accept {named} --only ID` lets one go.")


def alarms(source: Source) -> Iterator[str]:
    """What a source has lost beyond the ordinary, and what to do."""
    if source.last_sound:
        yield (
            f"{source.label} has lost over {BUDGET_SHARE:.0%} of its meetings at once. All that it "
            f"moved or cancelled is held too, and it ages from {source.last_sound[0]}."
        )
    if rooms := sorted(source.emptied_rooms):
        yield f"{some_names(rooms)} lost every booking at once, and may have been renamed."
    if source.is_over_budget:
        yield (
            "A whole update mends that. If this one is right, run "
            f"`roomcast sources accept {shlex.quote(source.label)}`."
        )


def _print_update(update: SourceUpdate, timetable: Timetable) -> None:
    source, counts = timetable.sources[update.source.name], update.counts
    print(
        f"Source {source.label}, exported {source.exported} ({update.export.reason}): "
        f"{counts['added']:,} added, {counts['moved']:,} moved, {counts['cancelled']:,} cancelled, "
        f"{len(source.held):,} held."
    )
    days, today = timetable.calendar.days_of(source), timetable.campus.today()
    is_current = days and today <= days[1] and not source.last_sound
    if is_current and Coverage(timetable).stale_from(source) <= time.time():
        print(
            f"  It is {(today - source.exported).days} days old, so it is stale. If it was "
            "exported again and nothing had changed, give the new date with --as-of."
        )
    print_held(source.label, holds_of(source, timetable, source.exported))
    for line in alarms(source):
        print(line)


def _print_full_air(result: Import, model: Model) -> None:
    day, timetable = _day_to_report(result), result.timetable
    if day > timetable.campus.today():
        timetable = timetable.as_if_fresh()
    planner = Planner(timetable, model)
    rooms_served, left_out = planner.timetable.rooms, planner.timetable.left_out
    if left_out:
        print(
            f"Left out, as not in the room list ({len(left_out):,}): {some_names(list(left_out))}"
        )
    doubts = [doubt for room_id in rooms_served for doubt in planner.doubts(room_id, day)]
    total = len({room_id for doubt in doubts for room_id in doubt.room_ids})
    print(f"On {day}, {total:,} of {len(rooms_served):,} rooms are at full air at some time.")
    by_warning = defaultdict(list)
    for doubt in doubts:
        by_warning[doubt.warning].append(doubt)
    for warning, own in sorted(by_warning.items(), key=lambda item: -len(item[1])):
        rooms, reason = sorted({i for doubt in own for i in doubt.room_ids}), DOUBTS[warning]
        print(f"  {CAUSES[reason.cause]}, {warning} ({len(rooms):,}): {some_names(rooms)}")
        for evidence in list(dict.fromkeys(doubt.evidence for doubt in own))[:_SHOWN_EVIDENCE]:
            print(f"    {evidence}")
        print(f"    {reason.cure}.")
    labs = sorted(i for doubt in by_warning.get("laboratory", ()) for i in doubt.room_ids)
    if assumed := [room_id for room_id in labs if not timetable.rooms[room_id].space_type]:
        print(f"Untyped, and taken for laboratories: {some_names(assumed, _SHOWN_LABORATORIES)}")


def _print_faults(faults: Sequence[Doubt]) -> None:
    for doubt in faults:
        print(f"Every room is at full air. {doubt.evidence} {DOUBTS[doubt.warning].cure}.")


def _day_to_report(result: Import) -> dt.date:
    """The export's day; or, where that lies between terms, the imported term's first."""
    campus = result.timetable.campus
    day = max((update.source.exported for update in result.updates), default=campus.today())
    if campus.terms_on(day) or campus.period_sources(day):
        return day
    names = (update.source.name for update in result.updates)
    starts = [campus.terms[name].start for name in names if name in campus.terms]
    return min((start for start in starts if start > day), default=day)


def _idle_settings(timetable: Timetable) -> Iterator[str]:
    """What in campus.toml seems to have no effect."""
    campus, directory = timetable.campus, timetable.directory
    complete = () if isinstance(campus.timetable_complete, bool) else campus.timetable_complete
    for name in (name for name in complete if not directory.building(name)):
        like = did_you_mean(name, directory.buildings())
        yield f"timetable_complete names {name}, and no room is in that building.{like}"
    for name in (name for name in campus.zones if not directory.zone(name)):
        yield f"[zones.{name}] has no room in the room list.{did_you_mean(name, directory.zones())}"
    for name, period in campus.periods.items():
        is_in_term = campus.terms_on(period.start) and campus.terms_on(period.end)
        if is_in_term and "no_classes" not in period.model_fields_set:
            yield f"Weekly classes still meet in {name}. If they stop, give it no_classes = true."
    for name, source in timetable.sources.items():
        if source.kind == "feed" and name not in campus.feeds:
            yield f"campus.toml no longer has the feed {name}. Run `roomcast sources drop {name}`."


def _advice(timetable: Timetable) -> Iterator[str]:
    """Which settings would let an empty room be answered as `vacant`."""
    campus = timetable.campus
    if not any(term.room_ids for term in timetable.terms.values()):
        return
    latest = list(timetable.terms)[-1]
    needs = {
        'timezone = "America/New_York", or your own': not campus.timezone,
        "timetable_complete = true, if no booking is missing": not campus.timetable_complete,
        f"[terms] {latest} = {{ start = ..., end = ... }}": latest and latest not in campus.terms,
    }
    if any(needs.values()):
        yield "Empty rooms get full air until campus.toml (--campus) has:"
        yield from (f"  {setting}" for setting, is_missing in needs.items() if is_missing)
    if not latest:
        yield "These files name no term, so they are no timetable. Add a `term` column."


def _source_row(source: Source, timetable: Timetable, now: int) -> tuple[str, ...]:
    state, days = freshness(source, timetable, now), timetable.calendar.days_of(source)
    hours = state.age_seconds / 3600
    return (
        source.label,
        source.kind,
        str(source.exported),
        f"{hours:.1f} hours" if source.synced and hours < 48 else f"{max(hours // 24, 0):.0f} days",
        "past" if state.is_past else "stale" if state.is_stale else "fresh",
        f"{days[0]} to {days[1]}" if days else "no dates",
        some_names(sorted(Coverage(timetable).buildings(source)), 4),
        f"{len(source.classes) + len(source.bookings):,}",
        f"{len(source.held):,}",
    )
