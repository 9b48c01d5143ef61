"""The settings that say how files are read."""

from fnmatch import fnmatch
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import Field

from occupancy.campus.settings.values import Day, Table, TermName
from occupancy.names import match_key

DayCode = Annotated[str, Field(min_length=1, max_length=80)]


class FileSettings(Table):
    """What a registrar's export may not say about itself. Each is worked out where it can be."""

    th_means: Literal["R", "TR"] | None = None
    su_means: Literal["U", "SU"] | None = None
    week_starts: Literal["sunday", "monday"] | None = None
    hyphen_means: Literal["through", "and"] | None = None
    monday_is: Literal[0, 1, 2] | None = None
    """Where days are numbers."""
    week_one: Day | dict[TermName, Day] | None = None
    """A day of the week that timetables number 1; or one for each term."""
    date_order: Literal["month-first", "day-first", "year-first"] | None = None
    cross_listed: Literal["own", "total"] | None = None
    graduate_from: int | None = Field(None, ge=1)
    not_rooms: tuple[str, ...] = ()
    laboratory_types: tuple[str, ...] | None = None
    """A room list's own words for a laboratory."""
    ignore_columns: tuple[str, ...] = ()
    terms: dict[str, TermName] = {}
    """The term that a code, a sheet or a file stands for."""
    days: dict[DayCode, Annotated[str, Field(pattern="^[MTWRFSU]{0,7}$")]] = {}
    """The days that a code stands for, as letters of MTWRFSU."""

    @property
    def not_room_keys(self) -> frozenset[str]:
        return frozenset(map(match_key, self.not_rooms))


class ReadingSettings(Table):
    columns: dict[str, str | dict[str, str]] = {}
    """The header of each field; or, under a pattern of file names, those for some files."""
    files: FileSettings = FileSettings()

    def columns_for(self, path: PurePath) -> dict[str, str]:
        """The headers named for one file. Those under a pattern outrank the others."""
        named = {field: own for field, own in self.columns.items() if isinstance(own, str)}
        for pattern, own in self.columns.items():
            names = (path.name.lower(), path.as_posix().lower())
            if isinstance(own, dict) and any(fnmatch(name, pattern.lower()) for name in names):
                named |= own
        return named
