"""What a column's cells hold, whatever its header says."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
import pandas as pd

from occupancy.campus.vocabulary import term_name
from training.inputs.places.words import has_digit
from training.inputs.tables.cells.dates import ANY_DATE, DATE, without_no_day
from training.inputs.tables.cells.languages import day_readings, languages_of
from training.inputs.tables.cells.numbers import OUT_OF, read_amount, read_people
from training.inputs.tables.cells.patterns import read_patterns
from training.inputs.tables.cells.places import is_nowhere
from training.inputs.tables.cells.text import MAX_KEPT_CHARACTERS, is_name, may_be_name, tidy_cell
from training.inputs.tables.cells.times import (
    CLOCK,
    DURATION,
    TIME_RANGE,
    UNSCHEDULED,
    has_clock_range,
    read_span,
    read_time,
)
from training.inputs.tables.cells.timestamps import without_zone
from training.inputs.tables.cells.weeks import read_weeks

MOST = 0.6
"""The share of its cells that makes a column one of a kind."""

_SAMPLED_ROWS = 200
_SAMPLED_VALUES = 50
_FLAG = re.compile(r"[YNX01]|yes|no|true|false|sim|s[ií]|ja|oui|[✓✔]", re.IGNORECASE)
_STATUS = re.compile(r"cancel.*|active|open|closed|confirmed|tentative|scheduled", re.IGNORECASE)
_DATE_AND_T = re.compile(rf"(?:{ANY_DATE.pattern})(?:T(?=\d))?", re.IGNORECASE)
_MIDNIGHT = re.compile(r"0?0:00(:00)?|12:00(:00)? ?AM", re.IGNORECASE)
_BETWEEN_ITEMS = re.compile(r"[;\n]|(?:(?<=:\d\d)|(?<=[AP]M)) \| (?=\d\d?:)")
_TERM_CODE = re.compile(r"20[0-4]\d[0-9][0-9]")
_COURSE = re.compile(r"[^\W\d]{2,8}[-_* ]{0,2}\d{3,5}\w{0,3}([-_* ].*)?")


class Kind(StrEnum):
    """What a cell may hold. A column of several kinds is described by the first."""

    EMPTY = "nothing"
    FLAG = "marks"
    COUNT = "whole numbers"
    NUMBER = "numbers"
    MOMENT = "dates with times"
    DATE = "dates"
    DATES = "ranges or lists of dates"
    TIME = "times"
    TIME_RANGE = "ranges of times"
    PATTERN = "days or dates with times"
    DAYS = "days"
    DURATION = "durations"
    OUT_OF = "numbers out of a total"
    WEEKS = "lists of numbers"
    TERM = "terms"
    STATUS = "states"
    NAME = "people's names"
    CODE = "codes or places"
    WORDS = "words"
    TEXT = "long or mixed texts"
    # These only ever add to one of the above.
    CLOCK_NUMBER = "numbers that may be times"
    DATE_NUMBER = "numbers that may be dates"
    COURSE = "course codes"
    MAYBE_NAME = "what may be names"


@dataclass(frozen=True)
class Profile:
    cells: Counter[str]
    """A sample of the filled cells, without `TBA` and the like."""

    def share(self, *kinds: Kind) -> float:
        """The share of cells that are of one of these kinds."""
        return self.share_where(lambda cell: not kinds_of(cell).isdisjoint(kinds))

    def share_where(self, test: Callable[[str], object]) -> float:
        passed = sum(count for cell, count in self.cells.items() if test(cell))
        return passed / max(self.cells.total(), 1)

    def holds(self, *kinds: Kind) -> bool:
        return self.share(*kinds) >= MOST

    @property
    def kind(self) -> Kind:
        if not self.cells:
            return Kind.EMPTY
        return next((kind for kind in Kind if self.holds(kind)), Kind.TEXT)

    @property
    def weekdays(self) -> set[str]:
        """The days that the cells name between them."""
        items = {item for cell in self.cells for item in _items(cell)}
        language = languages_of(items, {})[0]
        return {day for item in items for day in day_readings(item).get(language, "")}

    def examples(self) -> str:
        """Three cells for a message, unless they may name someone."""
        if self.holds(Kind.TEXT) or self.share(Kind.NAME) or self.holds(Kind.MAYBE_NAME):
            return self.kind
        shown = [" ".join(cell.split())[:40] for cell in self.cells if _is_safe_to_show(cell)]
        return ", ".join(shown[:3]) or self.kind


def _is_safe_to_show(cell: str) -> bool:
    """Whether a cell can hold no name. Several words may hide one among them."""
    return not may_be_name(cell) and len(re.findall(r"[^\W\d]{4,}", cell)) < 3


def profile_of(column: pd.Series) -> Profile:
    """A sample of a column: rows spread over all of it, and its rarer values as well."""
    values = column.cat.categories
    filled = column.cat.codes.to_numpy()[(column != "").to_numpy()]
    uses = Counter(_spread(filled, _SAMPLED_ROWS))
    uses |= Counter(_spread(np.flatnonzero(np.bincount(filled)), _SAMPLED_VALUES))
    cells: Counter[str] = Counter()
    for code, count in uses.items():
        cell = tidy_cell(values[code])
        if any(_items(cell)):
            cells[cell] += count
    return Profile(cells)


def _spread(values: np.ndarray, most: int) -> list[int]:
    picks = np.linspace(0, len(values) - 1, min(most, len(values))).astype(int)
    return [int(value) for value in values[picks]]


def _items(cell: str) -> list[str]:
    items = (item.strip() for item in _BETWEEN_ITEMS.split(cell))
    return [i for i in items if i and (i in "Nn" or not UNSCHEDULED.fullmatch(i))]


@lru_cache(maxsize=1 << 16)
def kinds_of(cell: str) -> frozenset[Kind]:
    """Every kind that a cell may be. A list is what its first item is."""
    if not (items := _items(cell)):
        return frozenset()
    item = without_zone(without_no_day(items[0]))
    if len(item) > 5 * MAX_KEPT_CHARACTERS:
        is_list = len(DATE.sub("", item)) < len(item) / 2
        return frozenset({Kind.DATES if is_list else Kind.TEXT})
    kinds = {*_number_kinds(item), *_time_kinds(item)}
    if _reads(read_weeks, cell) and (len(items) > 1 or not item.isdecimal() or len(item) > 9):
        kinds.add(Kind.WEEKS)
    if not kinds:
        kinds.update(_text_kinds(item))
    elif kinds <= {Kind.DAYS, Kind.FLAG}:
        kinds.add(Kind.WORDS)
    if _FLAG.fullmatch(item):
        kinds.add(Kind.FLAG)
    return frozenset(kinds)


def _reads(read: Callable[..., object], *cells: str) -> bool:
    try:
        read(*cells)
    except ValueError:
        return False
    return True


def _number_kinds(item: str) -> Iterator[Kind]:
    if OUT_OF.fullmatch(item):
        yield Kind.OUT_OF
    if not has_digit(item):
        return
    if _reads(read_people, item):
        yield Kind.COUNT
    if _reads(read_amount, item.removeprefix("-")):
        yield Kind.NUMBER
        if len(item) > 2 and _reads(read_time, item) and read_time(item) >= 6 * 60:
            yield Kind.CLOCK_NUMBER
        if re.fullmatch(r"[3-6]\d{4}(\.\d+)?|20\d\d[01]\d[0-3]\d", item):
            yield Kind.DATE_NUMBER
        if re.fullmatch(r"[3-6]\d{4}[.,](\d{3,}|5|[27]5)", item):
            yield Kind.MOMENT
        if _TERM_CODE.fullmatch(item):
            yield Kind.TERM


def _time_kinds(item: str) -> Iterator[Kind]:
    dates = ANY_DATE.findall(item)
    rest = _DATE_AND_T.sub(" ", item).strip(" ,") if dates else item
    if day_readings(item):
        yield Kind.DAYS
    elif dates and not CLOCK.search(rest) and not TIME_RANGE.search(rest):
        words = re.findall(r"[^\W\d_]{4,}|\d+" if DATE.search(item) else r"\w{3,}|^\w+", rest)
        if all(map(day_readings, words)) or (
            DATE.match(item) and len(rest.split()) < 3 and rest[:1] == "-"
        ):
            yield Kind.DATE if len(dates) == 1 else Kind.DATES
    elif len(dates) == 1 and (clock := CLOCK.search(rest)) and len(CLOCK.findall(rest)) == 1:
        yield Kind.DATE if _MIDNIGHT.fullmatch(clock[0]) else Kind.MOMENT
    elif (
        (CLOCK.match(item) or item.lower().endswith(("h", "uhr"))) and _reads(read_time, item)
    ) or item == "cont":
        yield Kind.TIME
    elif span := TIME_RANGE.fullmatch(item):
        is_bare = re.search(r"\d{3}|\.\d\d|h", item) and _reads(read_span, span[1], span[2])
        if is_bare or CLOCK.search(item):
            yield Kind.TIME_RANGE
    elif CLOCK.search(rest) or TIME_RANGE.search(rest):
        first = read_patterns(item)[0]
        if first.start_time and (day_readings(first.days) or (first.dates and not first.days)):
            yield Kind.PATTERN
        elif first.end_time and not first.days and CLOCK.match(item):
            yield Kind.TIME_RANGE
    if DURATION.fullmatch(item):
        yield Kind.DURATION


def _text_kinds(item: str) -> Iterator[Kind]:
    if _COURSE.fullmatch(item):
        yield Kind.COURSE
    if is_name(item):
        yield Kind.NAME
    elif len(item) > MAX_KEPT_CHARACTERS or has_clock_range(item):
        yield Kind.TEXT
    else:
        yield Kind.WORDS
        if has_digit(item) or is_nowhere(item):
            yield Kind.CODE
        if term_name(item):
            yield Kind.TERM
        if _STATUS.fullmatch(item):
            yield Kind.STATUS
    if may_be_name(item):
        yield Kind.MAYBE_NAME
