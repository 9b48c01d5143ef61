"""What a reader must know of one estimate before trusting it."""

from collections.abc import Iterator

from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import match_key
from occupancy.replay.air_handlers import AirHandler
from training.reports.savings.answers import Answers
from training.reports.savings.saving import missing_factors
from training.reports.savings.weather import Weather, standard_hours

FAR_HOURS = 2
"""A weather file whose time zone is this far from the campus's is from somewhere else."""


def notes(
    answers: Answers,
    handlers: list[AirHandler],
    weather: Weather,
    days_uncovered: int,
    class_hours_without_fans: float,
) -> list[str]:
    campus = answers.planner.campus
    found = [*_on_the_weather(weather, campus), *_on_the_days(answers, days_uncovered)]
    if class_hours_without_fans >= 1:
        found.append(
            f"Classes and bookings fill {class_hours_without_fans:,.0f} room-hours outside the fan "
            "hours. They are counted as getting no air, with or without Roomcast."
        )
    for setting, figure in (("prices", "Money"), ("kg_co2", "Carbon")):
        plants = [handler.plant for handler in handlers]
        missing = {
            key for plant in plants for key in missing_factors(getattr(plant, setting), plant)
        }
        if missing:
            keys = " and ".join(f"`{key}`" for key in sorted(missing))
            found.append(f"{figure} is left out, since `{setting}` under `[energy]` lacks {keys}.")
    zones = {match_key(handler.name) for handler in handlers if handler.zone}
    if unused := [name for name in campus.zones if match_key(name) not in zones]:
        found.append(
            f"No room is in these zones, so their settings are unused: {', '.join(unused)}."
        )
    return found


def _on_the_weather(weather: Weather, campus: CampusSettings) -> Iterator[str]:
    if "synthetic" in weather.place.lower():
        yield "The weather is synthetic, so these figures only show the method."
    elif campus.timezone:
        apart = abs(standard_hours(campus.today().year, campus.timezone) - weather.utc_offset_hours)
        if min(apart, 24 - apart) >= FAR_HOURS:
            yield (
                f"The weather is from {weather.place}, {min(apart, 24 - apart):g} time zones from "
                "the campus. Use the nearest station's file."
            )


def _on_the_days(answers: Answers, uncovered: int) -> Iterator[str]:
    timetable, days = answers.planner.timetable, len(answers.days)
    if not timetable.campus.timezone:
        yield "campus.toml sets no `timezone`, so no answer is valid and nothing is saved."
    if not uncovered:
        return
    lacking = "record of what was served" if answers.is_served else "timetable"
    has_fixed = any(room.fixed_headcount is not None for room in timetable.rooms.values())
    exception = (
        ", but in rooms with a fixed headcount" if has_fixed and not answers.is_served else ""
    )
    yield f"Days with no {lacking} save nothing{exception}: {uncovered:,} of the {days:,}."
    dated = [
        dates for name, dates in timetable.campus.term_dates.items() if name in timetable.terms
    ]
    if uncovered == days and dated:
        first, last = max(dated)
        yield f"For the latest term that is stored, give `--from {first} --to {last}`."
