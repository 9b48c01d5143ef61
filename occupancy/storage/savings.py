"""The results of `roomcast savings` and `trial`, kept in the store for the console to show."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from occupancy.errors import StorageError
from occupancy.storage.files import replace_file
from occupancy.storage.versions import as_storage_error

FOLDER = "savings"
PAGE = "case.html"
"""Self-contained: one <style> element, inline SVG, and no script or further request."""
FIGURES = "case.json"
"""As `roomcast savings --json` prints it."""
WEATHER = "weather.epw.gz"
"""The last that `savings` was given, with which `trial` estimates its own days."""
TRIAL_PAGE, TRIAL_FIGURES = "trial.html", "trial.json"


class Saved(BaseModel):
    """A saving against design airflow. Money and carbon are None without their factors."""

    name: str = Field("", validation_alias=AliasChoices("room_id", "zone", "building", "month"))
    heating_kwh: float
    cooling_kwh: float
    fan_kwh: float
    electricity_kwh: float
    gas_therms: float
    district_kwh: float
    energy_kwh: float
    """The three fuels together."""
    cost: float | None = None
    kg_co2: float | None = None
    outdoor_air_share: float | None = None
    """None at the ends of a range."""
    rooms_with_guessed_seats: int = 0


class RemainingAir(BaseModel):
    name: str
    share: float
    setting: str
    risk: str


class SavedRange(BaseModel):
    low: Saved
    high: Saved


class LatestSavings(BaseModel):
    """The parts of `FIGURES` that a page needs."""

    computed: dt.datetime | None = None
    headline: str
    first_day: dt.date = Field(alias="from")
    last_day: dt.date = Field(alias="to")
    days_without_timetable: int
    answers: str
    weather: str
    currency: str
    timetable_version: int
    model_version: int | None = None
    saved: Saved
    range: SavedRange
    by: str
    """What `rows` are: rooms, zones or buildings. The best is first."""
    rows: list[Saved]
    months: list[Saved]
    alternatives: dict[str, Saved]
    assumptions: list[str]
    notes: list[str]
    remaining_air: list[RemainingAir] = []

    @property
    def is_yearly_case(self) -> bool:
        return self.answers == "replayed" and (self.last_day - self.first_day).days >= 364


def savings_file(store: Path, name: str) -> Path:
    """Where one of the kept files is. It does not exist until its command has run."""
    return store / FOLDER / name


def latest_savings(store: Path) -> LatestSavings | None:
    """The stored result, or None until the command has run."""
    path = savings_file(store, FIGURES)
    with as_storage_error(f"read {path}"):
        if not path.exists():
            return None
        latest = LatestSavings.model_validate_json(path.read_bytes())
        latest.computed = dt.datetime.fromtimestamp(path.stat().st_mtime, dt.UTC)
        return latest


def keep_savings(store: Path, page: str, figures: str) -> None:
    """Store a result in place of the last. A year's replay gives way only to another.

    Raises OSError if the store cannot be written to.
    """
    with suppress(StorageError):
        kept, new = latest_savings(store), LatestSavings.model_validate_json(figures)
        if kept and kept.is_yearly_case and not new.is_yearly_case:
            return
    keep_files(store, {PAGE: page.encode(), FIGURES: figures.encode()})


def keep_files(store: Path, files: Mapping[str, bytes]) -> None:
    (store / FOLDER).mkdir(exist_ok=True)
    for name, content in files.items():
        replace_file(savings_file(store, name), content)


class LatestTrial(BaseModel):
    headline: str


def trial_headline(store: Path) -> str:
    """What the meters showed when `trial` last read them. Empty if that cannot be read."""
    with suppress(OSError, ValidationError):
        return LatestTrial.model_validate_json(
            savings_file(store, TRIAL_FIGURES).read_bytes()
        ).headline
    return ""
