"""Days of the week, held as letters of MTWRFSU."""

import re
from typing import NamedTuple

DAYS = "MTWRFSU"

_NAMES = (
    r"MON(?:DAYS?)?|MO|M",
    r"TUE(?:SDAYS?|S(?![AU]))?|TU|T(?!H)",
    r"WED(?:NESDAYS?|S(?![AU]))?|WE|W",
    r"THU(?:RSDAYS?|RS|R)?|THR|TH|R|H",
    r"FRI(?:DAYS?)?|FR|F",
    r"SAT(?:URDAYS?)?|SA|S(?![UN])",
    r"SUN(?:DAYS?)?|SU|SN|U",
)
_DAY = re.compile("|".join(f"({name})" for name in _NAMES))
_RANGE = re.compile(r"[A-Z]+\.? ?(?:[-\u2013]|\bTO\b|\bTHRU\b|\bTHROUGH\b) ?[A-Z]+\.?")
_JOINERS = re.compile(r"\b(?:AND|TO|THRU|THROUGH|EVERY)\b|[\W_]")
_WHOLE_WEEKS = {"DAILY": DAYS, "WEEKDAYS": DAYS[:5], "WEEKENDS": DAYS[5:]}
MASK = re.compile(r"[YN]{7}|[01]{7}")


class DayStyle(NamedTuple):
    """What the spellings that can mean two things mean in one file."""

    th_means: str = "R"
    su_means: str = "SU"
    week_starts: str = "sunday"
    hyphen_is_range: bool = True
    tu_is_two_days: bool = False
    """As where Tuesday alone is T, and Sunday alone is U."""


def day_letters(text: str, style: DayStyle = DayStyle()) -> str:  # noqa: B008
    """`MWF` from `MoWeFr`, `Mon, Wed, Fri`, `NYNYNYN` and the like."""
    upper = " ".join(text.upper().split())
    if MASK.fullmatch(upper):
        week = upper[1:] + upper[0] if style.week_starts == "sunday" else upper
        return "".join(day for day, flag in zip(DAYS, week, strict=True) if flag in "Y1")
    if upper in _WHOLE_WEEKS:
        return _WHOLE_WEEKS[upper]
    spelt = _JOINERS.sub(" ", upper)
    if style.th_means == "TR":
        spelt = spelt.replace("TH", "TR")
    if style.su_means == "SU" and "Su" not in text and "SA" not in spelt:
        spelt = re.sub("SU(?!N)", "S U", spelt)
    if style.tu_is_two_days and "Tu" not in text:
        spelt = re.sub(r"TU\b", "T U", spelt)
    if _DAY.sub("", spelt).strip():
        raise ValueError("it does not name days of the week, such as MWF")
    days = [(found.lastindex or 0) - 1 for found in _DAY.finditer(spelt)]
    if len(days) == 2 and style.hyphen_is_range and _RANGE.fullmatch(upper):
        days += [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7)]
    else:  # in MTWTF and SS, the second T is Thursday and the second S is Sunday
        days += [later for day, later in ((1, 3), (5, 6)) if days.count(day) == 2]
        days += [3] * bool(re.search("WT(?![UH])", spelt))  # after W, it may be either
    return "".join(DAYS[day] for day in sorted(set(days)))
