"""The settings that say how files are read."""

from typing import Literal

from pydantic import (
    Field,
)

from occupancy.campus.settings.values import Table, TermName


class FileSettings(Table):
    """What a registrar's export may not say about itself. Each is worked out where it can be."""

    th_means: Literal["R", "TR"] | None = None
    su_means: Literal["U", "SU"] | None = None
    week_starts: Literal["sunday", "monday"] | None = None
    date_order: Literal["month-first", "day-first"] | None = None
    cross_listed: Literal["own", "total"] | None = None
    graduate_from: int | None = Field(None, ge=1)
    not_rooms: tuple[str, ...] = ()
    terms: dict[str, TermName] = {}
    """The term that a code, a sheet or a file stands for."""


class ReadingSettings(Table):
    columns: dict[str, str] = {}
    files: FileSettings = FileSettings()
