"""The work of `roomcast savings`: from a store and a weather file to an estimate."""

import datetime as dt
from contextlib import closing
from dataclasses import replace
from math import inf

from dateutil.relativedelta import relativedelta

from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.model.fitted import Model
from occupancy.replay.timetable import Replay
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from training.reports.savings.case import Case, StoreVersions
from training.reports.savings.estimate import estimate
from training.reports.savings.payback import Payback
from training.reports.savings.served_answers import ServedAnswers
from training.reports.savings.weather import Weather

MAX_YEARS = 5
FIRST_DAY, LAST_DAY = dt.date(1972, 1, 1), dt.date(2199, 1, 1)
_A_YEAR = relativedelta(years=1)


def estimate_store(
    store: Store,
    weather: Weather,
    first: dt.date | None = None,
    last: dt.date | None = None,
    served: bool = False,
) -> Case:
    timetable_version, model_version = store.timetables.served(), store.models.served()
    timetable = store.timetable(timetable_version)
    if not (timetable_version and timetable.rooms):
        raise BadInput(
            f"The store {store.folder} holds no rooms. Load a timetable with `roomcast import`, "
            "or name another store with --store."
        )
    days = days_asked(first, last, timetable.campus.today())
    versions = StoreVersions(timetable_version, model_version)
    model = store.model(model_version) if model_version else Model(timetable.campus.quantile)
    with closing(Database.of(store.folder)) as database:
        has_database = database.exists()
        if served and has_database:
            answers = ServedAnswers(Planner(timetable, model), database.record, days)
            return estimate(answers, weather, versions)
        if served:
            raise BadInput(
                f"No service has run on {store.folder}, so there is no record of what was served. "
                "Leave out --served to replay the timetable."
            )
        overrides = database.overrides.all() if has_database else []
    return estimate(Replay(timetable, model, overrides, days), weather, versions)


def with_cost(case: Case, cost: float) -> Case:
    if not 0 < cost < inf:
        raise BadInput(f"--cost is {cost:g}. Give the cost of the work, above 0.")
    if not case.has_prices:
        raise BadInput("--cost needs every fuel's price, in `prices` under [energy].")
    return replace(case, payback=Payback(cost, len(case.days)))


def days_asked(first: dt.date | None, last: dt.date | None, today: dt.date) -> list[dt.date]:
    """The days from `first` to `last`. Without both, twelve months: by default, to yesterday."""
    for option, day in (("--from", first), ("--to", last)):
        if day and not FIRST_DAY <= day <= LAST_DAY:
            raise BadInput(f"{option} {day} is not between {FIRST_DAY} and {LAST_DAY}.")
    last = last or (first + _A_YEAR if first else today) - ONE_DAY
    first = first or last + ONE_DAY - _A_YEAR
    if last < first:
        raise BadInput(f"--to ({last}) is before --from ({first}).")
    if last >= first + MAX_YEARS * _A_YEAR:
        raise BadInput(f"{first} to {last} is over {MAX_YEARS} years. Ask for fewer days.")
    return list(days_from(first, last))
