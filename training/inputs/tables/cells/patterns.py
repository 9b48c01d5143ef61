"""Cells that hold several things of a meeting, as in `TuTh 3:30PM - 4:45PM, Quarry Hall 407`."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from training.inputs.places.words import has_digit
from training.inputs.tables.cells.dates import ANY_DATE, DATE
from training.inputs.tables.cells.languages import day_readings
from training.inputs.tables.cells.times import CLOCK, UNSCHEDULED, find_time_ranges, has_clock_range

CUT_SHORT = "(more)"
"""Colleague shows a section's first meeting, and this in place of the others."""

_PUNCTUATION = " |,-:()/@"
_TIGHT_COMMA = re.compile(r"(?<=\D),(?=\S)|,(?=[^\d\s]|\d\d?:)")
_JOINER = re.compile(r"\W+|and|to|thru|through|every|y|e|et|und", re.IGNORECASE)
_KIND_OF_CLASS = re.compile(
    r"\b(lec|lect|lecture|lab|laboratory|sem|seminar|dis|discussion|from|at)\b", re.IGNORECASE
)
_FLOOR = re.compile(r"\bFloor:? ?[\w &]*?(?=[-|,]|$)|\b(Room|Building):", re.IGNORECASE)
_TO_BE_ARRANGED = re.compile(r"\b(tb[acd]|arr|arranged)\b", re.IGNORECASE)
_ANY_NUMBER = re.compile(r"[A-Z]?-?\d\w*")
_ROOM_NUMBER = re.compile(r"[A-Z]?\d{2,4}[A-Z]?")
_THROUGH_LAST_NUMBER = re.compile(r".*\d\w*(?: [A-Z]\b(?!\.))?")


class Pattern(NamedTuple):
    """The parts of one meeting, still as text."""

    days: str = ""
    start_time: str = ""
    end_time: str = ""
    dates: str = ""
    room: str = ""


def read_patterns(cell: str) -> list[Pattern]:
    """A meeting for each range of times. What is not understood stays in `days`, to fail there."""
    if UNSCHEDULED.fullmatch(cell):
        return [Pattern(room=_last_room(cell))]
    if CUT_SHORT in cell:
        return [*read_patterns(cell.partition(CUT_SHORT)[0]), Pattern(days=CUT_SHORT)]
    pieces = cell.split("|")
    if sum(map(has_clock_range, pieces)) > 1 and all("," in piece for piece in pieces):
        return [each for piece in pieces for each in read_patterns(piece.strip())]
    cell = _TIGHT_COMMA.sub(", ", cell) if CLOCK.search(cell) else cell
    patterns: list[Pattern] = []
    for text in _one_meeting_each(cell):
        found = _pattern(text)
        if patterns:  # in `M 9:00-10:00, 14:00-15:00`, the day serves both
            found = found._replace(days=found.days or patterns[-1].days)
        patterns.append(found)
    return patterns


def _dates_in(text: str) -> list[re.Match[str]]:
    """The dates in a text. Those without a year count only in pairs, since a room may be `1/12`."""
    found = list(ANY_DATE.finditer(text))
    return found if len(found) > 1 else list(DATE.finditer(text))


def _blanked(text: str, dates: list[re.Match[str]]) -> str:
    for date in dates:
        text = text[: date.start()] + " " * len(date[0]) + text[date.end() :]
    return text


def _one_meeting_each(cell: str) -> list[str]:
    """A cell cut in front of each later meeting's dates or days, whichever the first leads with."""
    dates = _dates_in(cell)
    plain = _blanked(cell, dates)
    ranges = find_time_ranges(plain)
    cuts = [0]
    for earlier, later in pairwise(ranges):
        own_dates = [d.start() for d in dates if earlier.end() <= d.start() < later.start()]
        if own_dates and dates[0].start() < ranges[0].start():
            cuts.append(own_dates[0])
        elif plain[: ranges[0].start()].strip(_PUNCTUATION):
            words = re.findall(r"\S+\s*", cell[earlier.end() : later.start()])
            cuts.append(later.start() - len("".join(takewhile(_is_day_word, reversed(words)))))
        else:
            cuts.append(later.start())
    return [cell[start:end] for start, end in zip(cuts, [*cuts[1:], len(cell)], strict=True)]


def _pattern(text: str) -> Pattern:
    found = _dates_in(text)
    dates = text[found[0].start() : found[-1].end()] if found else ""
    text = _blanked(text, found)
    if ranges := find_time_ranges(text):
        times, start, end = ranges[0], ranges[0][1], ranges[0][2]
    elif clock := CLOCK.search(text):
        times, start, end = clock, clock[0], ""
    else:
        room = _last_room(text)
        is_untimed = room and _TO_BE_ARRANGED.search(text)
        return Pattern("" if is_untimed else text.strip(_PUNCTUATION), dates=dates, room=room)

    before = _KIND_OF_CLASS.sub("", text[: times.start()]).strip(_PUNCTUATION).split()
    after = text[times.end() :].strip(_PUNCTUATION).split()
    days = list(takewhile(_is_day_word, reversed(before)))[::-1]
    before = before[: len(before) - len(days)]
    if not days and not before:
        days = list(takewhile(_is_day_word, after))
        if len(found) == 1 and _ANY_NUMBER.fullmatch(" ".join(after[len(days) :])):
            days = days[:-1]  # beside a date, `WF 102` is a room
        after = after[len(days) :]
    if any(map(has_digit, before)):
        after = after or before
    elif not days or any(map(day_readings, before)):
        days = before + days
    return Pattern(" ".join(days).strip(_PUNCTUATION), start, end, dates, _room(" ".join(after)))


def _last_room(text: str) -> str:
    """The room that ends a meeting without times, so that it is not taken as vacant."""
    *words, number = text.split() or [""]
    if not _ROOM_NUMBER.fullmatch(number):
        return ""
    building = list(takewhile(_may_name_a_building, reversed(words)))[::-1]
    return " ".join([*building, number]) if building else ""


def _may_name_a_building(word: str) -> bool:
    is_other = _is_day_word(word) or _TO_BE_ARRANGED.search(word)
    return word.isalpha() and word[0].isupper() and not is_other


def _is_day_word(word: str) -> bool:
    return bool(day_readings(word.strip()) or _JOINER.fullmatch(word.strip()))


def _room(text: str) -> str:
    """The room at the start of a text. What follows its number describes it, or names a teacher."""
    text = " ".join(_FLOOR.sub(" ", text).replace("|", " ").split())
    text = re.sub(r"- ?-(?=Room )", ", ", text)
    numbered = _THROUGH_LAST_NUMBER.match(text)
    return numbered[0] if numbered else text.strip(_PUNCTUATION)
