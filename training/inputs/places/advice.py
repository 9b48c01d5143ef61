"""Lists the places that name no room, with the lines of campus.toml that would settle them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import near
from occupancy.names import match_key
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.inputs.report import UnknownPlace
from training.inputs.tables.questions import quoted

MAX_LISTED = 40
_MAX_ROOMS_NAMED = 4


def advice_on_places(places: Counter[UnknownPlace], timetable: Timetable) -> Iterator[str]:
    """Lines to print. `places` counts each one's rows; near misses come first."""
    if not places:
        return
    ranked = sorted(places, key=lambda place: (not place.may_mean, -places[place], place.name))
    listed = ranked[:MAX_LISTED]
    yield "Places that name no room:"
    for place in listed:
        bookings = counted(places[place], "row")
        yield f"  {quoted(place.name)}, {bookings}: {_consequence(place, timetable)}"
    if rest := len(ranked) - len(listed):
        yield f"  and {rest:,} more, which are listed once these are settled"
    yield from _alias_lines(listed, timetable)
    if several := [place for place in listed if place.beside]:
        yield "Where a place is all of these rooms, put in campus.toml:"
        yield "  [combined_rooms]"
        for place in several:
            yield f"  {quoted(place.name)} = {_array(sorted(place.beside + place.may_mean))}"
    if others := [place.name for place in listed if not place.may_mean]:
        yield "For those that Roomcast does not ventilate, put in campus.toml:"
        yield "  [files]"
        yield f"  not_rooms = {_array([*timetable.campus.files.not_rooms, *others])}"


def misspelt_places(
    places: Iterable[UnknownPlace], timetable: Timetable
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """The unknown places that may be stored: so like a room's name that they hold no person's."""

    def names(room_id: str) -> Iterator[str]:
        room = timetable.rooms[room_id]
        aliases = timetable.campus.aliases.get(room.building, ())
        return (f"{each} {room.room}" for each in (room.building, *aliases))

    def is_alike(place: UnknownPlace) -> bool:
        own = [name for room_id in place.may_mean[:_MAX_ROOMS_NAMED] for name in names(room_id)]
        return not place.beside and bool(near(place.name, own))

    return tuple(sorted(place[:2] for place in places if is_alike(place)))[:MAX_LISTED]


def _consequence(place: UnknownPlace, timetable: Timetable) -> str:
    if not place.may_mean:
        like = near(place.name, timetable.rooms, cutoff=0.7)
        return "left out" + (f". The nearest names are {', '.join(like)}" if like else "")
    rooms = some_names(place.may_mean, _MAX_ROOMS_NAMED)
    return f"it may mean {rooms}, so there is full air there at those times"


def _alias_lines(places: Iterable[UnknownPlace], timetable: Timetable) -> Iterator[str]:
    """Lines for `[room_aliases]`. Each repeats its room's aliases, so it can replace the old."""
    aliases, unsure = defaultdict(list), []
    for place in places:
        if place.beside:
            continue
        if len(place.may_mean) == 1:
            aliases[place.may_mean[0]].append(place.name)
        elif place.may_mean:
            unsure.append(place.name)
    if aliases or unsure:
        yield "Where the guess is right, put in campus.toml (and where not, use not_rooms):"
        yield "  [room_aliases]"
    known = {match_key(room): names for room, names in timetable.campus.room_aliases.items()}
    for room_id, names in aliases.items():
        key = room_id if room_id.isascii() else quoted(room_id)
        yield f"  {key} = {_array([*known.get(match_key(room_id), ()), *names])}"
    for name in unsure:
        yield f"  # WHICH-ROOM = {_array([name])}"


def _array(names: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, names))}]"
