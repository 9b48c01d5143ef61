"""Pieces of sentences that messages and pages share."""

import datetime as dt


def counted(number: float, noun: str, plural: str = "") -> str:
    """Like `1 room` or `1,200 rooms`."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def short_day(day: dt.date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def full_day(day: dt.date) -> str:
    return f"{short_day(day)} {day.year}"
