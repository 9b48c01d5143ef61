"""Lists of week numbers, such as `1-6, 8, 10-12`."""

import re
from itertools import groupby

MAX_WEEK = 60

_MASK = re.compile(r"[01]{10,60}|[YN]{10,60}")
_NOISE = re.compile(r"\b(?:weeks?|wks?|w|kw|semanas?|semaines?)(?![a-z])\.?|[周週()\[\]]")
_ITEM = re.compile(r"(\d\d?)(?:-(\d\d?))?")


def read_weeks(text: str) -> list[tuple[int, int]]:
    """The first and the last week of each unbroken run. A mask like `1101...` starts at week 1."""
    if _MASK.fullmatch(text):
        weeks = {week for week, flag in enumerate(text, 1) if flag in "1Y"}
    else:
        plain = re.sub(r" *(?:[-\u2013\u2014]|to) *", "-", _NOISE.sub("", text.lower()))
        weeks = {week for item in re.findall(r"[^\s,;&]+", plain) for week in _weeks_of(item)}
    runs = groupby(enumerate(sorted(weeks)), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs)]


def _weeks_of(item: str) -> range:
    found = _ITEM.fullmatch(item)
    if not found or not int(found[1]) <= int(found[2] or found[1]) <= MAX_WEEK:
        raise ValueError("it is not a list of weeks, such as 1-6, 8")
    return range(int(found[1]), int(found[2] or found[1]) + 1)
