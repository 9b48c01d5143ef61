"""When a source's files were exported."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import on_the_clock


class Export(NamedTuple):
    """When a source's files were exported, and how well that is known."""

    date: dt.date
    reason: str
    """Where the date comes from, in words."""
    files: dict[str, dt.date]
    """The date of each file, by the digest of its content."""
    is_sure: bool
    """Whether the date was given, or follows an earlier export. A file's own may be a copy's."""
    offered: dt.date | None = None
    """The day on which it was offered as new: `as_of`, or today if it has been imported before."""


def find_export(
    name: str, paths: Iterable[Path], as_of: dt.date | None, stored: Timetable
) -> Export:
    """Date a source's files. The source is as old as the oldest.

    A file's date is `as_of`, or else the day on which its content was first seen; and never later
    than its modification time.
    """
    dated = {}
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]
        modified = on_the_clock(int(path.stat().st_mtime), stored.campus.zone).date()
        if as_of:
            claimed = as_of, "--as-of"
        elif digest in stored.export_dates:
            claimed = stored.export_dates[digest], "when this content was first seen"
        else:
            claimed = stored.campus.today(), "today"
        dated[digest] = claimed if claimed[0] <= modified else (modified, "the file's own date")
    earlier = stored.sources.get(name)
    is_sure = bool(as_of) or bool(
        earlier and (earlier.digests != dated.keys() or any(m.settled for m in earlier.meetings))
    )
    files = {digest: date for digest, (date, _) in dated.items()}
    is_repeat = bool(earlier and earlier.digests == dated.keys())
    offered = as_of or (stored.campus.today() if is_repeat else None)
    return Export(*min(dated.values()), files, is_sure, offered)
