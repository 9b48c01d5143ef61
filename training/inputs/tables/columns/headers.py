"""Which field a header names, in the words of the usual student-information systems."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from occupancy.campus.weekdays import DAYS

# A field's spellings, best first. Those before a "|" outrank those after it.
_SPELLINGS = {
    "term": "term description, term, semester, academic period, academic term, quarter, season "
    "| strm, term code, term id, period",
    "year": "year, academic year, term year",
    "subject": "subject, subject code, subject area, mnemonic, prefix, course prefix subject, "
    "subject id, course subject | discipline, rubric",
    "course_number": "course number, catalog number, catalog, crse, course number catalog number, "
    "crseno | number, course, course code, course id, course listing, module, module code, "
    "section name, course section, event name",
    "section": "section, section number, class section, sequence number, sequence | section id",
    "class_id": "crn, class number, course reference number, reference number, call number, "
    "comp number, synonym, class id, unique number, sln",
    "acad_group": "academic group, college, school college, academic unit | school, faculty, "
    "academic organization | department",
    "level": "level, levels, academic level, career, academic career, course level",
    "division": "division",
    "component": "component, ssr component, comp, lec lab, instructional format, section type, "
    "schedule type description | schedule type, schd, instructional method, instr method, "
    "actv, activity, activity type, type, format",
    "status": "class status, section status, ssts, status, cancelled, canceled | event state",
    "part": "part of term, ptrm, pot, session, part term, subterm",
    "days": "days, day, concat days, days of the week, scheduled days, days of week, "
    "day of week, weekday, weekdays, meetings, days times, days and times, day time, days time "
    "| meeting pattern, meeting patterns, "
    "standard meeting pattern, meeting information, meeting info, pattern, schedule, meets",
    "times": "time, times, time slot, time range | hours of day",
    "start_time": "start time, begin time, time start, from time, time from, btime | start, "
    "begin, begins, starts, from",
    "end_time": "end time, time end, stop time, finish time, to time, time to, etime | end, ends, "
    "stop, finish, finishes, to",
    "start_date": "start date, begin date, date start, from date, date from, first day "
    "| first date, first meeting date",
    "end_date": "end date, date end, stop date, to date, date to, last day "
    "| last date, last meeting date",
    "dates": "dates, date range, start end date, start end dates, date, date mm dd",
    "weeks": "weeks, week, week pattern, teaching weeks, teaching week pattern, week numbers, "
    "week number, week list, week range, week ranges, scheduled weeks",
    "duration": "duration, duration minutes, duration mins, duration min, duration hours, "
    "duration hrs, duration in minutes, duration in hours",
    "building": "building, hall",
    "room": "room, room number, classroom, building room, building and room | location, "
    "locations, facility id, facility, room id, room name, space, venue, where",
    "campus": "campus, camp",
    "room_capacity": "room capacity, room seats, room size, facility capacity, room max, "
    "room max capacity, location capacity, seating capacity, seating, stations, station count",
    "enrollment_cap": "enrollment capacity, max enrollment, enrollment max, enrollment limit, "
    "section capacity, class capacity, class limit, course capacity, auth size, authorized size, "
    "max size, max students, limit, quota | max, cap, seats offered",
    "capacity": "capacity, seats, max capacity, number of seats, seat count, total seats, "
    "max occupancy, default capacity",
    "enrollment": "enrollment, actual, act, registered, students, student count, active students, "
    "number of students, class size, seats taken, seats filled, registered head count, "
    "registration count, registrations, census, students and reserved seats, real size",
    "expected": "expected head count, expected count, expected attendance, expected size, "
    "attendees, expected attendees, number of attendees, estimated attendance, candidates, "
    "number of candidates, event size, planned size | size, participants, guests",
    "headcount": "headcount, count, attendance, occupancy, people, occupants, people count, "
    "occupant count, present",
    "co2_ppm": "co2, carbon dioxide",
    "motion": "motion, motion detected",
    "timestamp": "timestamp, date time, at, time stamp, recorded at",
    "zone": "zone, hvac zone, air handler, ahu",
    "space_type": "space type, room type, facility type, room use, space use, use code",
    "area_ft2": "area ft2, area sq ft, sq ft, square feet, square footage, area sf, asf, nasf",
    "area_m2": "area m2, area sq m, sq m, square metres, square meters",
    "design_outdoor_air_cfm": "outdoor air cfm, design oa cfm, oa cfm, design cfm",
    "design_outdoor_air_ls": "outdoor air ls, design oa ls, oa ls, design ls",
    "fixed_headcount": "fixed occupancy, fixed occupants, fixed people",
    "weekly_hours": "weekly hours, hours per week, weekly room hours",
    "avg_enrollment": "average enrollment, mean enrollment, average class size",
    "M": "monday, mon, mo, m",
    "T": "tuesday, tues, tue, tu, t",
    "W": "wednesday, wed, we, w",
    "R": "thursday, thurs, thur, thu, th, r, h",
    "F": "friday, fri, fr, f",
    "S": "saturday, sat, sa, s",
    "U": "sunday, sun, su, u",
}
FIELDS = tuple(field for field in _SPELLINGS if field not in DAYS)
SLOT_FIELDS = frozenset(
    {"days", "times", "start_time", "end_time", "start_date", "end_date", "dates", *DAYS}
    | {"weeks", "duration", "building", "room", "room_capacity"}
)
"""A row may hold these several times, as `Room1` and `Room2` or `First Days` and `Second Days`."""

_ABBREVIATIONS = {
    short: word
    for word, shorts in {
        "number": "nbr num numb no nr",
        "enrollment": "enrl enr enrol enroll enrolment enrolled enrld enrollments enrolments",
        "capacity": "cap cpcty",
        "max": "maximum",
        "building": "bldg bld blding",
        "room": "rm rooms",
        "location": "loc locn",
        "facility": "facil",
        "class": "cls",
        "session": "sess",
        "reference": "ref",
        "meeting": "mtg meet",
        "description": "desc descr",
        "subject": "subj",
        "section": "sec sect sctn",
        "course": "crse crs",
        "academic": "acad",
        "organization": "org",
        "department": "dept",
        "college": "coll",
        "catalog": "cat catalogue",
        "sequence": "seq",
        "date": "dt",
        "time": "tm",
        "begin": "beg",
        "standard": "stnd std",
        "pattern": "pat",
        "status": "stat",
        "average": "avg",
        "registration": "reg",
        "level": "levl lvl",
        "total": "tot",
    }.items()
    for short in shorts.split()
}
_FRONT = re.compile(
    r"class|course|section|meeting|event|primary|assigned|csm|s[sfl][a-z]{5}|[a-z]{2}"
)
_OF_THE_MEETING = {"meeting", "csm", "ssrmeet"}
_CROSS_LIST = "xl"
_BACK = ("code", "description", "name", "id", "ind", "indicator", "flag", "day", "short", "cde")
_ORDINALS = {word: n for n, word in enumerate(("first", "second", "third", "fourth", "fifth"), 1)}
FURTHER_SLOTS = 50
"""Slots from here on are named by a word, as in `Lab Days` and `Exam Date`, and not numbered."""
_FURTHER_MEETINGS = {
    word: slot
    for slot, words in enumerate(
        (
            *("lab laboratory", "discussion recitation", "tutorial", "exam final", "additional"),
            "overflow extra",
        ),
        FURTHER_SLOTS,
    )
    for word in words.split()
}
_NOT_ENROLLED = re.compile(
    r"max|min|capacity|limit|prior|previous|last|proj|expect|estimat|wait|status|percent|pct|"
    r"avail|remain|average|date|request|ratio|open|reserv|fte|credit|type|group|require"
)
_GROUP_TOTAL = re.compile(r"sum|combined|cross|xl|overall")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")


class Match(NamedTuple):
    field: str
    rank: int
    """Lower is surer."""
    slot: int = 0


def header_words(header: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", header).replace("(s)", "")
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", plain))
    plain = plain.replace("#", " number ").replace("%", " percent ")
    return [word.lower() for word in _WORDS.findall(plain)]


def _in_full(words: list[str]) -> list[str]:
    return [_ABBREVIATIONS.get(word, word) for word in words]


def header_key(header: str) -> str:
    return "".join(header_words(header))


_KNOWN = {
    header_key(spelling): Match(field, 10 * tier)
    for field, tiers in _SPELLINGS.items()
    for tier, spellings in enumerate(tiers.split("|"))
    for spelling in spellings.split(",")
} | {header_key(field): Match(field, 0) for field in FIELDS}
_KNOWN |= {header_key(s): Match("enrollment_cap", 0) for s in ("enrl cap", "cap enrl", "max enrl")}


@lru_cache(maxsize=1 << 14)
def match_header(header: str) -> Match | None:
    words = header_words(header) if len(header) < 80 else []
    if found := _named(words):
        return found
    for at, word in enumerate(words):
        slot = int(word) if word.isascii() and word.isdecimal() else _ORDINALS.get(word, 0)
        found = _named(words[:at] + words[at + 1 :]) if 0 < slot < FURTHER_SLOTS else None
        if found and found.field in SLOT_FIELDS:
            return found._replace(slot=slot)
    if slot := _FURTHER_MEETINGS.get("".join(words[:1]), 0):
        found = _named([word for word in words if word not in _FURTHER_MEETINGS])
        if found and found.field in SLOT_FIELDS:
            return found._replace(slot=slot)
    return _about_enrollment(_in_full(words))


def _named(words: list[str]) -> Match | None:
    """As it stands, or less surely without words like `Class` in front and `Code` behind."""
    if found := _KNOWN.get("".join(words)):
        return found
    words = _in_full(words)
    for front, back in ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1)):
        core, behind = words[front : len(words) - back], words[len(words) - back :]
        is_noise = all(map(_FRONT.fullmatch, words[:front])) and set(behind) <= set(_BACK)
        found = _KNOWN.get("".join(core)) if is_noise and words[:1] != [_CROSS_LIST] else None
        if found and not ((front or back) and len("".join(core)) < 3):
            if found.field.endswith("_date") and words[0] in _OF_THE_MEETING:
                return found._replace(rank=-1)  # nearer the truth than the section's dates
            return found._replace(rank=found.rank + front + 2 * back)
    return None


def _about_enrollment(words: list[str]) -> Match | None:
    """Campuses name this column freely: `Day10_Enroll`, `Current Enrollment`, `Enrl Tot`."""
    others = [word for word in words if word != "enrollment"]
    if len(others) == len(words) or len(words) > 4:
        return None
    rank = 10 * any(map(_GROUP_TOTAL.match, others))
    if not any(map(_NOT_ENROLLED.match, others)):
        return Match("enrollment", rank)
    is_cap = set(others) <= {"max", "capacity", "limit", "total", "section", "class"}
    return Match("enrollment_cap", rank) if is_cap else None
