"""Numbers as spreadsheets write them."""

import datetime as dt
import re
from collections.abc import Callable, Iterable

from occupancy.meeting import MAX_PEOPLE

UNKNOWN = -1
OUT_OF = re.compile(r"(\d+) ?(?:/|of) ?(\d+)")
"""Enrolment and cap in one cell."""
_NO_NUMBER = re.compile(r"tb[ad]|na|unknown|unlimited|varies|", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")
_THOUSANDS_AND_COMMA = re.compile(r"[1-9]\d{0,2}([. ']\d{3})+,\d+")
_EITHER_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_MAX_THOUSANDS_OF_AIR = 100
"""No airflow has so many thousands, so `412.375` shows that a column has decimals."""
_SHOWN_AS_DATE = re.compile(r"(1899|190\d)-\d\d-\d\d")


class UnclearPoint(ValueError):
    """A number like `1.200`, in a column that does not show what its point means."""


def point_reader(cells: Iterable[str], are_airflows: bool = False) -> Callable[[str], str]:
    """A function that spells a cell like `1.200` so that it means one thing in its column.

    A column of nothing else holds decimals, unless they are airflows that may be in thousands.
    """
    numbers = [cell for cell in cells if cell[:1].isdigit()]
    others = [cell for cell in numbers if not _EITHER_POINT.fullmatch(cell)]
    has_commas = any(re.search(r",(\d\d?|\d{4,})$", cell) for cell in others)
    if others:
        is_decimal = not has_commas and any("." in cell for cell in others)
    else:
        is_decimal = not are_airflows or any(
            float(cell) >= _MAX_THOUSANDS_OF_AIR for cell in numbers
        )

    def plain(text: str) -> str:
        if is_decimal or not _EITHER_POINT.fullmatch(text):
            return text
        if has_commas:
            return text.replace(".", "")
        raise UnclearPoint("its point may mark thousands or decimals; write it without, or rounded")

    return plain


def read_amount(text: str) -> float:
    """A number from 0 up, such as an area."""
    if _NO_NUMBER.fullmatch(text):
        return UNKNOWN
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[, ']", "", text)
    elif _THOUSANDS_AND_COMMA.fullmatch(text):
        text = re.sub("[. ']", "", text)
    if not re.fullmatch(r"\+?\d{1,9}([.,]\d+)?([eE]\+?0?\d)?", text):
        raise ValueError("it is not a number from 0 up")
    return float(text.replace(",", "."))


def read_people(text: str) -> int:
    """A whole number of people, also where the cell has a date's format: 20 is 1900-01-20."""
    if found := _SHOWN_AS_DATE.match(text):
        days = (dt.date.fromisoformat(found[0]) - dt.date(1899, 12, 31)).days
        return max(days + (days >= 60), 0)  # spreadsheets count a 29 February 1900
    people = 0 if text == "00:00:00" else read_amount(text)
    if people > MAX_PEOPLE or people % 1:
        raise ValueError(f"it is not a whole number of people up to {MAX_PEOPLE:,}")
    return int(people)
