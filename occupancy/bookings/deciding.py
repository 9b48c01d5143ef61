"""Makes decisions take effect in a timetable, and undoes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from occupancy.bookings.doubtful_row import may_mean_this_room
from occupancy.bookings.editing import follow_aliases
from occupancy.bookings.laboratories import with_laboratories
from occupancy.bookings.setting_losses import settings_to_keep
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Change, Timetable
from occupancy.campus.decisions import NOT_ROOMS, Decision, with_decisions
from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import match_key


def with_settings(
    timetable: Timetable, written: CampusSettings | None, new: Sequence[Decision] = ()
) -> Timetable:
    """With another campus.toml, if one is given, and with some more decisions."""
    replaced = {each.id for each in new}
    earlier = _without(timetable, replaced)
    decisions, written = (*earlier.decisions, *new), written or timetable.campus_file
    decided = replace(earlier, written=written if decisions else None, decisions=decisions)
    decided = decided.noting(*(Change(d.made, d.author, d.what, decision=d.id) for d in new))
    campus = with_decisions(written, decisions)
    decided = replace(decided, kept_settings=settings_to_keep(timetable, campus))
    return follow_aliases(decided, campus)


def decide(timetable: Timetable, decisions: Sequence[Decision]) -> Timetable:
    """What follows from some decisions at once. The rest follows as each source is next read."""
    return with_laboratories(with_open_doubts(with_settings(timetable, None, decisions)))


def undecide(timetable: Timetable, decision_id: str) -> Timetable:
    """Without a decision, the readings of files that it left, or the name of its place."""
    undone = [each for each in timetable.decisions if each.id == decision_id]
    keys = {each.setting[-1] for each in undone}
    layouts = {
        layout: {key: made for key, made in choices.items() if key not in keys}
        for layout, choices in timetable.layouts.items()
    }
    is_of_a_place = any(each.setting == NOT_ROOMS for each in undone)
    history = tuple(
        line._replace(what="A place is not ours.")
        if is_of_a_place and line.decision == decision_id
        else line
        for line in timetable.history
    )
    without = replace(_without(timetable, {decision_id}), layouts=layouts, history=history)
    return with_laboratories(with_settings(without, timetable.campus_file))


def _without(timetable: Timetable, decision_ids: set[str]) -> Timetable:
    """A room that such a decision made another's name may be a room of its own again."""
    places = {each.place for each in timetable.decisions if each.id in decision_ids}
    return replace(
        timetable,
        decisions=tuple(each for each in timetable.decisions if each.id not in decision_ids),
        former_ids={k: v for k, v in timetable.former_ids.items() if match_key(k) not in places},
    )


def with_open_doubts(timetable: Timetable) -> Timetable:
    """An unclear name is settled once it is in the room list, or is an alias."""
    rooms = timetable.rooms
    settled_ids: Iterable[str] = (*timetable.former_ids, *(i for i in rooms if rooms[i].listed))
    settled = set(map(may_mean_this_room, settled_ids))

    def still_open(source: Source) -> Source:
        doubts = (d for d in source.doubts if d.room_id in rooms and d.evidence not in settled)
        return replace(source, doubts=tuple(doubts))

    return replace(timetable, sources={n: still_open(s) for n, s in timetable.sources.items()})
