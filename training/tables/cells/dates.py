"""Dates as registrars and spreadsheets write them, read into ordinals. 0 is no date."""

import datetime as dt
import re
from collections.abc import Iterable

from dateutil import parser

from training.tables.cells.times import UNSCHEDULED
from training.tables.questions import question, quoted

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = re.compile(
    r"(?<![\d:])(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?/\d\d(?:\d\d)?"
    r"|\d\d?-\d\d?-\d\d(?:\d\d)?|\d\d?\.\d\d?\.\d\d(?:\d\d)?"
    rf"|{_DAY}[- ]?{_MONTH}[-, ]*\d\d(?:\d\d)?|{_MONTH} {_DAY},? \d{{4}})(?![\d:])",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]\d\d")
SPREADSHEET_DAY_ZERO = dt.date(1899, 12, 30)
EPOCH_DAY = dt.date(1970, 1, 1).toordinal()


def is_day_first(cells: Iterable[str], setting: str | None, source: str) -> bool:
    """Whether 03/04/2025 is in April, judged from all the dates of a sheet."""
    found = [each for each in map(_YEAR_LAST.match, cells) if each and each[1] != each[3]]
    if setting or not found:
        return setting == "day-first"
    day_first = sum(int(each[1]) > 12 or each[2] == "." for each in found)
    month_first = sum(int(each[3]) > 12 for each in found)
    if bool(day_first) == bool(month_first):
        doubt = f"{source}: the date {quoted(found[0].string)} can be read in two ways."
        raise question(doubt, "files", "date_order", ["month-first", "day-first"])
    return day_first > 0


def read_date(text: str, day_first: bool) -> int:
    if not text or UNSCHEDULED.fullmatch(text):
        return 0
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", text):
            day = SPREADSHEET_DAY_ZERO + dt.timedelta(int(text[:5]))
        else:
            (spelt,) = DATE.findall(text) or re.findall(r"^\d{8}$", text)
            day = parser.parse(spelt, dayfirst=day_first and bool(_YEAR_LAST.match(spelt))).date()
        if 1971 < day.year < 2200:
            return day.toordinal()
    except ValueError:
        pass
    raise ValueError("it is not a date, such as 2025-09-08")
