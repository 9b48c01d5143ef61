"""One origin of bookings: a term of the registrar's sections, a bookings file, or a feed."""

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.doubtful_row import DoubtfulRow
from occupancy.bookings.entry import Entry, as_served
from occupancy.campus.vocabulary import term_order
from occupancy.meeting import Meeting

DateRange = tuple[dt.date, dt.date]
AnyEntry = Entry[Booking] | Entry[Meeting]
EMPTIED = "room_renamed"
"""The warning of a room that has lost all its bookings at once."""
KEPT_DAYS = 400
"""Bookings stay this long after they end, so that past days can be replayed."""


class Origin(NamedTuple):
    """As much of a source as bears on the people whom its bookings bring."""

    name: str
    label: str
    is_sound: bool
    """False while its budget is broken."""
    is_feed: bool


@dataclass(frozen=True)
class Source:
    """An import replaces only its own source."""

    name: str
    """A term's is the term's name, which is empty where its files named none."""
    kind: Literal["term", "file", "feed"]
    exported: dt.date
    classes: tuple[Entry[Meeting], ...] = ()
    bookings: tuple[Entry[Booking], ...] = ()
    doubts: tuple[DoubtfulRow, ...] = ()
    days: DateRange | None = None
    """The days that a file or a feed covers. A term's are in campus.toml."""
    published_until: dt.date = dt.date.max
    """The last day for which a calendar file says that it is published."""
    earlier_rooms: frozenset[str] = frozenset()
    """The rooms that its earlier imports booked. It still covers them."""
    digests: frozenset[str] = frozenset()
    """Of the files that it was last read from. A feed draws one by lot at each change."""
    is_renewed: bool = False
    """Whether it has been imported from more than one export."""
    dismissed: dict[str, int] = field(default_factory=dict)
    """The doubts that an operator has settled, by id, each with its people. More raise it again."""
    synced: int = 0
    """When a feed last answered, in seconds since 1970."""
    freed: tuple[tuple[int, AnyEntry], ...] = ()
    """What it has freed within the last day, each with the moment."""
    last_sound: tuple[dt.date, int] | None = None
    """While its budget is broken: `exported` and `synced` from before, by which it ages."""
    earlier: tuple[AnyEntry, ...] = ()
    """What it had before that, or under the ids of a room before that was emptied, id by id."""
    unseen_rooms: frozenset[str] = frozenset()
    """The rooms that a feed does not list, or whose bookings it could not give."""
    unread_rooms: frozenset[str] = frozenset()
    """Those of them that it lists, but whose bookings it could not give."""
    dismissed_rooms: frozenset[str] = frozenset()
    """Those of the others that an operator has said are never booked in it."""
    repeated_rooms: dict[str, int] = field(default_factory=dict)
    """The most places by which a feed has listed a room, where that is more than one."""
    not_rooms: frozenset[str] = frozenset()
    """The places that campus.toml had it leave out when it was last read."""
    matched_names: frozenset[tuple[str, str]] | None = None
    """The names that its places were last matched against, each with its room's id.

    A file has them only if some of its places matched none.
    """
    unknown_times: tuple[tuple[dt.datetime, dt.datetime], ...] = ()
    """When a file's coming bookings at such places start and end. A new name may be theirs."""
    former_places: frozenset[tuple[str, str]] = frozenset()
    """A digest of each unknown place that a feed's booking went to, with the room that it left."""
    misspelt_places: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Its unknown places that are nearly a room's name, each with the rooms that it may mean."""
    cross_listed: frozenset[tuple[str, str]] = frozenset()
    """Each course that meets under another's name, with that name."""
    has_listed_rooms: bool = False
    """Whether a feed has ever said which rooms it sees, or that it keeps no such list."""
    shown_rooms: frozenset[str] = frozenset()
    """The rooms that a feed has said it can see, booked or not."""
    former_labs: dict[str, str] = field(default_factory=dict)
    """The component of each class that it still lists, but no longer as a lab."""
    address: str = ""
    """A digest of the address at which a feed last answered."""
    roomless_ids: frozenset[str] = frozenset()
    """The ids of the rows that may be in any room, and that have yet to be placed."""
    arrivals: int = 0
    """How many updates have brought a class or booking to a slot."""
    idle_cancellations: frozenset[tuple[str, str]] = frozenset()
    """The ids of the cancellations that stood beside a listed meeting, and so free nothing."""

    def entries(self) -> Iterator[Entry[Any]]:
        yield from self.classes
        yield from self.bookings

    @cached_property
    def room_ids(self) -> frozenset[str]:
        """The rooms that it books now."""
        return frozenset(entry.what.room_id for entry in self.entries()) - {""}

    @cached_property
    def covered_rooms(self) -> frozenset[str]:
        return self.room_ids | self.earlier_rooms

    @cached_property
    def held(self) -> tuple[Entry[Any], ...]:
        """The entries that keep their air until an operator accepts their loss."""
        return tuple(entry for entry in self.entries() if entry.hold)

    @cached_property
    def hidden_rooms(self) -> frozenset[str]:
        """The unseen rooms that are in doubt for it."""
        return self.unseen_rooms - self.dismissed_rooms

    @property
    def emptied_rooms(self) -> set[str]:
        return {row.room_id for row in self.doubts if row.warning == EMPTIED}

    @property
    def is_over_budget(self) -> bool:
        return bool(self.last_sound or self.emptied_rooms)

    @cached_property
    def meetings(self) -> tuple[Meeting, ...]:
        """Its classes, with the held ones as they were."""
        return tuple(as_served(entry, 1) if entry.hold else entry.what for entry in self.classes)

    @property
    def label(self) -> str:
        return self.name or "unnamed"

    @cached_property
    def origin(self) -> Origin:
        return Origin(self.name, self.label, not self.last_sound, self.kind == "feed")


def in_order(sources: Mapping[str, Source]) -> dict[str, Source]:
    """The terms by date, and then the others by name."""
    names = sorted(sources, key=lambda name: (sources[name].kind != "term", term_order(name), name))
    return {name: sources[name] for name in names}
