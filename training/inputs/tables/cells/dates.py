"""Dates as registrars and spreadsheets write them, read into ordinals. 0 is no date."""

import datetime as dt
import re
from collections.abc import Collection
from functools import lru_cache

from dateutil import parser

from training.inputs.tables.cells.times import UNSCHEDULED
from training.inputs.tables.memory import SheetChoices

_MONTH_NAMES = (
    "jan january ene enero janeiro janv janvier januar gen",
    "feb february febrero fev fevereiro févr février februar",
    "mar march marzo março mars mär märz mrz mrt",
    "apr april abr abril avr avril",
    "may mayo mai maio mag mei",
    "jun june junio junho juin juni giu",
    "jul july julio julho juil juillet juli lug",
    "aug august ago agosto août",
    "sep sept september septiembre set setembro septembre",
    "oct october octubre out outubro octobre okt oktober ott",
    "nov november noviembre novembro novembre",
    "dec december dic diciembre dez dezembro déc décembre dezember",
)
_MONTHS = {name: names[:3] for names in _MONTH_NAMES for name in names.split()}
_MONTH = rf"(?<![a-z])(?:{'|'.join(_MONTHS)})(?![a-z])\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WITH_YEAR = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|20\d\d,\d\d?,\d\d?(?![,\d])|\d\d?/\d\d?/\d\d(?:\d\d)?"
    r"|\d\d?-\d\d?-\d\d(?:\d\d)?|\d\d?\.\d\d?\.\d\d(?:\d\d)?"
    rf"|{_DAY}\.?[-/ ]?{_MONTH}[-/, ]*(?:\d{{4}}|\d\d(?![- ]?{_MONTH}))"
    rf"|{_MONTH}[- ]{_DAY}[-,]? ?\d{{4}}"
)
_WITHOUT_YEAR = rf"[0-3]?\d/[0-3]?\d(?!/)|{_DAY}[- ]?{_MONTH}|{_MONTH}[- ]{_DAY}"
DATE = re.compile(rf"(?<![\d:])(?:{_WITH_YEAR})(?![\d:])", re.IGNORECASE)
ANY_DATE = re.compile(rf"(?<![\d:/])(?:{_WITH_YEAR}|{_WITHOUT_YEAR})(?![\d:])", re.IGNORECASE)
"""A date, with or without its year."""

_ON_NO_DAY = re.compile(
    r"(?:1899-12-3[01]|19[07]0-01-01|(?:12/3[01]|3[01]/12)/1899|0?1/0?[01]/1900)[ T](.*?)Z?"
)
_RUN_TOGETHER = re.compile(r"(?<=\d/\d\d)(?=\d\d/\d)|(?<=\d/\d{4})(?=\d\d?/\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:[-/.]\d\d|$)")
_SHORT_YEAR = re.compile(r"(\d\d)[-/.]\d\d?[-/.](\d\d?)(?![-/.\d])")
_SEVERAL_DAYS = r"\d\d?(?: ?(?:[-\u2013&,+]|and|to) ?\d\d?)+"
_DAYS_OF_A_MONTH = re.compile(
    rf"(?:(?P<before>{_MONTH}) (?P<days>{_SEVERAL_DAYS})"
    rf"|(?P<first>{_SEVERAL_DAYS}) (?P<after>{_MONTH}))"
    r"(?:,? (?P<year>\d{4}))?",
    re.IGNORECASE,
)
_REPEATED = re.compile(r"weekly|daily|monthly|every|onward", re.IGNORECASE)
_LISTED = re.compile(r"[,&+]|\band\b", re.IGNORECASE)
SPREADSHEET_DAY_ZERO = dt.date(1899, 12, 30)
EPOCH_DAY = dt.date(1970, 1, 1).toordinal()
_LEAP_YEAR = dt.datetime(2000, 1, 1)


def date_orders(cells: Collection[str]) -> dict[str, bool]:
    """Whether some dates show each order of day and month. Empty if the order does not matter."""
    found = [each for each in map(_YEAR_LAST.match, cells) if each and each[1] != each[3]]
    orders = {
        "month-first": any(int(each[3]) > 12 for each in found),
        "day-first": any(int(each[1]) > 12 or each[2] == "." for each in found),
    }
    short = [each for cell in cells if (each := _SHORT_YEAR.match(cell))]
    firsts, lasts = ({int(each[at]) for each in short} for at in (1, 2))
    year = dt.date.today().year % 100
    if len(firsts) <= 2 < len(lasts) and min(firsts) > 12:  # years vary least
        return dict.fromkeys(orders, False) | {"year-first": True}
    are_years = all(abs(first - year) <= 1 for first in firsts)
    if short and are_years and all(abs(last - year) > 5 for last in lasts):
        orders["year-first"] = True
    return orders if found else {}


def date_order(cells: Collection[str], choices: SheetChoices) -> str:
    """The order of day and month in dates like 03/04/25, judged from all those of a sheet."""
    orders, doubt = date_orders(cells), "a date such as 03/04/25 can be read in several ways"
    return choices.decide("date_order", doubt, orders) if orders else ""


def without_no_day(text: str) -> str:
    """A time without the dummy day, like 1899-12-30, that spreadsheets put in front of it."""
    found = _ON_NO_DAY.fullmatch(text)
    return found[1] if found else text


def lacks_year(text: str) -> bool:
    return bool(ANY_DATE.search(text)) and not DATE.search(text)


def read_date(text: str, order: str, near: int = 0) -> int:
    """A date's ordinal. One without a year, such as `24-AUG`, is the nearest to the day `near`."""
    if not text or UNSCHEDULED.fullmatch(text):
        return 0
    if _REPEATED.search(text):
        raise ValueError("it repeats. Give its days, and its first and last date")
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            day = SPREADSHEET_DAY_ZERO + dt.timedelta(int(text[:5]))
        elif near and lacks_year(text):
            (spelt,) = ANY_DATE.findall(text)
            day = _nearest(_parsed(spelt, order), dt.date.fromordinal(near))
        else:
            (spelt,) = DATE.findall(text) or re.findall(r"^\d{8}$", text)
            day = _parsed(spelt, order)
        if 1971 < day.year < 2200:
            return day.toordinal()
    except ValueError:
        pass
    raise ValueError("it is not a date, such as 2025-09-08")


def date_ranges(cell: str) -> list[tuple[str, str]]:
    """The first and last date of each item in `9/2/25 - 10/7/25, 10/21/25`, still as text."""
    cell = _each_in_full(_RUN_TOGETHER.sub(", ", cell))
    found = list(ANY_DATE.finditer(cell))
    if len(found) == 1 and _REPEATED.search(cell):
        return [(cell, cell)]
    ranges: list[tuple[str, str]] = []
    ended, is_open = 0, False
    for each in found:
        between = cell[ended : each.start()]
        is_range = len(found) == 2 or bool(between.strip())
        if is_open and is_range and not _LISTED.search(between):
            ranges[-1], is_open = (ranges[-1][0], each[0]), False
        else:
            ranges.append((each[0], each[0]))
            is_open = True
        ended = each.end()
    return ranges or [(cell, cell)]


def _each_in_full(cell: str) -> str:
    """`5 Jan 2027-7 Jan 2027` from `Jan 5-7, 2027`."""
    if not (found := _DAYS_OF_A_MONTH.fullmatch(cell)):
        return cell
    month, year = found["before"] or found["after"], found["year"] or ""
    days = found["days"] or found["first"]
    return re.sub(r"\d+", lambda day: f" {day[0]} {month} {year} ", days)


@lru_cache(maxsize=1 << 14)
def _parsed(spelt: str, order: str) -> dt.date:
    english = re.sub(_MONTH, lambda name: _MONTHS[name[0].rstrip(".")], spelt.lower())
    english = re.sub(r"(?<=\d),(?=\d\d?\b)", "-", english)
    day_first = order == "day-first" and bool(_YEAR_LAST.match(spelt))
    year_first = order == "year-first" and bool(_SHORT_YEAR.match(spelt))
    return parser.parse(
        english, default=_LEAP_YEAR, dayfirst=day_first, yearfirst=year_first
    ).date()


def _nearest(day: dt.date, near: dt.date) -> dt.date:
    years_off = round((near - day).days / 365.25)
    return day.replace(year=day.year + years_off)
