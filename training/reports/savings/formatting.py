"""How figures are written for people: rounded, since an estimate has few true digits."""

import datetime as dt
from math import floor, isnan, log10
from typing import NamedTuple

from occupancy.wording import counted
from training.reports.savings.case import Case, SavingRow
from training.reports.savings.payback import DAYS_A_YEAR, Payback
from training.reports.savings.saving import Saving

DIGITS = 3
RANGE_DIGITS = 2


class SavingColumn(NamedTuple):
    field: str
    label: str
    unit: str
    scale: float = 1

    def text(self, saving: Saving, digits: int = DIGITS) -> str:
        return rounded(getattr(saving, self.field) * self.scale, digits)


def rounded(value: float, digits: int = DIGITS) -> str:
    """A number as text, to some significant digits, and never to more than one decimal."""
    if isnan(value):
        return ""
    places = min(digits - 1 - floor(log10(abs(value) or 1)), 1 if abs(value) < 10 else 0)
    value = round(value, places)
    return f"{value:,.{max(places, 0)}f}" if value else "0"


def percent(share: float) -> str:
    return f"{round(100 * share)}%"


def amount(case: Case, saving: Saving, digits: int = DIGITS) -> str:
    """A saving in the measure that the case is ranked by."""
    value = case.measure(saving)
    if not case.has_prices:
        return f"{rounded(value, digits)} kWh"
    number = rounded(round(abs(value)), digits).removesuffix(".0")
    sign = "-" if round(value) < 0 else ""
    return f"{sign}{case.currency}{' ' * case.currency[-1].isalpha()}{number}"


def amount_range(case: Case, low: Saving | None, high: Saving) -> str:
    most = amount(case, high, RANGE_DIGITS)
    if low is None:
        return f"up to {most}"
    return f"{amount(case, low, RANGE_DIGITS).removesuffix(' kWh')} to {most}"


def columns(case: Case) -> list[SavingColumn]:
    """The fuels that the campus saves, then money and carbon where they are known."""
    known = case.campus.saving.known()
    every = [
        SavingColumn("cost", "Money", case.currency),
        SavingColumn("electricity_kwh", "Electricity", "kWh"),
        SavingColumn("gas_therms", "Gas", "therms"),
        SavingColumn("district_kwh", "District heat", "kWh"),
        SavingColumn("kg_co2", "Carbon", "tonnes CO2", 0.001),
    ]
    optional = ("gas_therms", "district_kwh")
    return [
        column
        for column in every
        if column.field in known and (known[column.field] or column.field not in optional)
    ]


def period(case: Case) -> str:
    return f"{_date(case.days[0])} to {_date(case.days[-1])}"


def headline(case: Case) -> str:
    """The estimate in one sentence, such as "Roomcast would save about $41,000 a year"."""
    saving, span = case.campus.saving, _span(case)
    if not round(case.measure(saving)):
        return f"Roomcast {'saved' if case.is_served else 'would save'} nothing on these days"
    if case.measure(saving) < 0:
        verb = "cost" if case.has_prices else "use"
        more = amount(case, saving.times(-1), RANGE_DIGITS)
        return f"Roomcast would {verb} about {more} more {span}"
    verb = "Roomcast's answers were worth" if case.is_served else "Roomcast would save"
    return f"{verb} about {amount(case, saving, RANGE_DIGITS)} {span}"


def _span(case: Case) -> str:
    """The time that a headline claims, which leaves out days without a timetable or a record."""
    days = len(case.days)
    if 0 < case.days_without_timetable < days:
        held = counted(days - case.days_without_timetable, "day")
        return f"in {held} of {'record' if case.is_served else 'timetable'}"
    return "a year" if days in (365, 366) else f"in {counted(days, 'day')}"


def marked(row: SavingRow) -> str:
    """A row's name, with a mark if its saving rests on guessed seats."""
    if not row.guessed_rooms:
        return row.name
    some = (
        f" in {row.guessed_rooms:,} of {row.rooms:,} rooms" if row.guessed_rooms < row.rooms else ""
    )
    return f"{row.name} (seats guessed{some})"


def cautions(case: Case) -> list[str]:
    """How much rests on guessed seats, and the payback, as sentences."""
    known, guessed = case.by_seats.get("known"), case.by_seats.get("guessed")
    found = []
    if guessed and known:
        found.append(
            f"Of that, {amount(case, guessed.saving, RANGE_DIGITS)} is in "
            f"{counted(guessed.rooms, 'room')} whose seats are guessed. Rely on the "
            f"{amount(case, known.saving, RANGE_DIGITS)} of the other {known.rooms:,}."
        )
    elif guessed:
        found.append("Every room's seats are guessed. Give a room list before you rely on this.")
    if payback := case.payback:
        cost = amount(case, Saving(cost=payback.cost), digits=12)
        own, low, high = (_paid(payback, s) for s in (case.campus.saving, case.low, case.high))
        if payback.days < DAYS_A_YEAR:
            found.append(f"That pays {own} of a cost of {cost}. A payback needs a year of days.")
        else:
            found.append(f"A cost of {cost} has a payback of {own}, between {high} and {low}.")
        if guessed and known:
            found[-1] += f" Without the guessed rooms, it is {_paid(payback, known.saving)}."
    return found


def _paid(payback: Payback, saving: Saving) -> str:
    if payback.days < DAYS_A_YEAR:
        return percent(payback.share(saving))
    years = payback.years(saving)
    return "never" if years is None else f"{rounded(max(years, 0.1), RANGE_DIGITS)} years"


def _date(day: dt.date) -> str:
    return f"{day.day} {day:%B %Y}"
