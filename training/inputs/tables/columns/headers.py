"""The one table of headers: each field's spellings, and the words that hint at one."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from occupancy.campus.settings.files import ReadingSettings
from occupancy.campus.weekdays import DAYS
from occupancy.errors import BadInput
from occupancy.sensors.readings import GIVEN_KINDS
from training.inputs.tables.questions import BLANK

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
    "occupant count, present, hand count",
    "co2_ppm": "co2, carbon dioxide",
    "motion": "motion, motion detected",
    "devices": "devices, wifi devices, connected devices, wifi clients, associated clients",
    "sensor": "sensor, sensor name, sensor id",
    "timestamp": "timestamp, date time, at, time stamp, recorded at",
    "zone": "zone, hvac zone, air handler, ahu",
    "space_type": "space type, room type, facility type, room use, space use, use code",
    "area_ft2": "area ft2, area sq ft, sq ft, square feet, square footage, area sf, asf, nasf",
    "area_m2": "area m2, area sq m, sq m, square metres, square meters",
    "design_outdoor_air_cfm": "outdoor air cfm, design oa cfm, oa cfm, design cfm",
    "design_outdoor_air_ls": "outdoor air ls, design oa ls, oa ls, design ls",
    "minimum_outdoor_air_cfm": "min outdoor air cfm, minimum oa cfm, min oa cfm, minimum cfm",
    "minimum_outdoor_air_ls": "min outdoor air ls, minimum oa ls, min oa ls, minimum ls",
    "bms_point": "bms point name, bas point, bas point name, bms tag, bas tag",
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
# In a file of readings, these come first.
_OF_READINGS = {
    "timestamp": "ts, datetime, date time, date and time, time stamp, timestamp, local time, "
    "sample time, log time, time of sample, created at, last changed",
    "dates": "date",
    "times": "time",
    "co2_ppm": "co2, co2 ppm, carbon dioxide, co2 concentration, co2 level",
    "motion": "motion, pir, presence, occupied, motion detected",
    "outdoor_air_cfm": "outdoor air cfm, outdoor airflow cfm, outside air cfm, oa cfm, oa flow cfm",
    "outdoor_air_ls": "outdoor air ls, outdoor airflow ls, outside air ls, oa ls, oa flow ls",
    "value": "value, val, object value, present value, point value, reading, state, data",
    "name": "point, point name, point id, name, object name, name path reference, trend, "
    "trend name, tag, entity id, id, kind, type, sensor type, metric, measurement",
    "quality": "status, quality, reliability, status flags",
    "unit": "unit, units, uom",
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
_NESTED = re.compile(r"\w+?[_.\[/](\d)[_.\]/]+\w+[_./]([A-Za-z]+)")
"""As flattened JSON has it: `meetings_0_time_room`."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")


class Hint(Enum):
    """What one word of a header suggests, in several languages.

    Each value lists words, without accents. A `*` stands for any ending.
    """

    START = (
        "start* begin* beg from first opens inici* ini debut von anfang inizio desde van "
        "baslangic alku *开始* *開始* *시작* начало"
    )
    END = (
        "end ends ending finish* stop until last to fim fin final termino ende bis fine hasta "
        "eind* slut* bitis loppu *结束* *結束* *終了* *종료* конец"
    )
    DAYS = "day days weekday* dia dias jour jours tag wochentag giorno dag gun *星期* *曜日* *요일*"
    TIME = "time times hora horas horario* heure* horaire* zeit uhrzeit ora orario tijd saat *时间*"
    TERM = "term semester* semestre* trimest* quarter periodo cuatrimestre donem *学期* *학기*"
    WEEKS = "week weeks wk wks semana* semaine* woche* kw settiman* weken veck* *周次*"
    DURATION = "duration dur length minutes mins duracao duracion duree dauer durata duur"
    ROOM = (
        "room rooms rm classroom* location* venue* facility sala salas salon salle* aula aulas "
        "raum* horsaal lokaal zaal lokal* local locaux ambiente derslik sal ruang* *教室* *地点* "
        "*강의실* аудитория"
    )
    BUILDING = (
        "building* bldg edificio* edif predio bloco bloque pabellon batiment pavillon gebaude "
        "gebouw bina byggnad gedung *教学楼* корпус"
    )
    SEATS = (
        "capacit* capacid* cap seat* lotacao aforo places platze sitzplatze kapazitat posti "
        "kapacit* capienza kapasite plaatsen *容量* *座位* *定員*"
    )
    ENROLLED = (
        "inscritos inscritas inscriptos matriculados matriculas alunos alumnos estudiantes "
        "inscrits effectif* iscritti teilnehmer* anmeldungen studenten deelnemers *选课人数* "
        "*已选* *履修者* *수강인원*"
    )
    PEOPLE = "enrol* enr* student* regist* used taken filled act actual size count total head*"
    NOT_ENROLLED = (
        "max* min* limit* cap capaci* wait* wl avail* rem remain* open left credit* cred unit* "
        "quota hour* hrs year id code crn load vagas cupo* exam* previst* espera"
    )
    AREA = "area m2 sqm sqft ft2 sq sf gsf nsf superficie surface flache oppervlak* *面积*"
    SQUARE_METRES = "m m2 sqm metre* meter* superficie surface flache oppervlak* *面积*"
    SQUARE_FEET = "ft ft2 sqft feet foot footage sf gsf nsf asf"
    COURSE = (
        "course* module* unit class section* cross* combined prereq* coreq* group* disciplina* "
        "turma* grupo* asignatura* materia* sigla cours kurs* vak"
    )
    TITLE = "title name event description activity subject purpose"
    PERSON = (
        "instructor* teacher* lecturer* professor* prof staff tutor tutors organi[sz]er requester "
        "requestor contact email mail advisor* owner surname docente* profesor* enseignant* "
        "dozent* *教师* *教員* *교수*"
    )
    NOT_A_MEETING = (
        "updat* creat* modif* chang* census drop add withdraw* regist* prereg enrol* refund* "
        "grade* run report* export* print* extract* snapshot scraped retriev* fetched "
        "deadline birth office previous prior request* pedida prefer* credit* cred unit* "
        "contact setup takedown"
    )
    REPEATS = "recur* repeat* frequency rrule"
    TIME_ZONE = "timezone tz tzid"
    KIND = (
        "type tipo typ kind category feature* caracteristicas attribute* floor piso use usage "
        "func* fonksiyon* nutzung"
    )
    EXAM = "exam*"
    ENTERING = "enter* entr* in ins arriv* ingress eing*"
    LEAVING = "exit* out outs leav* depart* egress salida* saida* sortie* ausg*"

    @classmethod
    def about_a_room(cls) -> tuple["Hint", ...]:
        """The hints that show, beside a word for a room, that a column describes the room."""
        return cls.SEATS, cls.KIND, cls.AREA, cls.NOT_A_MEETING, cls.TIME, cls.DAYS


ColumnRole = tuple[str, int]
"""The field that a column holds, and its slot: which of a row's meetings. 0 has no number."""
SET_BY_HAND = -100


class HeaderMatch(NamedTuple):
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
    header_key(spelling): HeaderMatch(field, 10 * tier)
    for field, tiers in _SPELLINGS.items()
    for tier, spellings in enumerate(tiers.split("|"))
    for spelling in spellings.split(",")
} | {header_key(field): HeaderMatch(field, 0) for field in FIELDS}
_KNOWN |= {
    header_key(s): HeaderMatch("enrollment_cap", 0) for s in ("enrl cap", "cap enrl", "max enrl")
}
_KNOWN_OF_READINGS = {
    header_key(spelling): HeaderMatch(field, -1)
    for field, spellings in _OF_READINGS.items()
    for spelling in spellings.split(",")
}
_HINTS = {hint: re.compile("|".join(hint.value.replace("*", ".*").split())) for hint in Hint}
_DAY_NAMES = {day: _SPELLINGS[day].partition(",")[0] for day in DAYS}
_SETTINGS = {field: field for field in (*FIELDS, "entries", "exits", *GIVEN_KINDS)}
_SETTINGS |= {name: day for day, name in _DAY_NAMES.items()}


def hints_of(header: str) -> frozenset[Hint]:
    words = header_words(header[:200])
    words += re.findall(r"m2|ft2|sqm|timezone", "".join(words))
    return frozenset(hint for hint, known in _HINTS.items() if any(map(known.fullmatch, words)))


def setting_of(role: ColumnRole) -> str:
    """The key of a field under [columns], such as `room_2` or `monday`."""
    name = _DAY_NAMES.get(role[0], role[0])
    return f"{name}_{role[1]}" if role[1] else name


def role_of(key: str) -> ColumnRole | None:
    """The reverse of `setting_of`."""
    if key in _SETTINGS:
        return _SETTINGS[key], 0
    name, _, slot = key.rpartition("_")
    is_slot = re.fullmatch(r"[1-9]\d?", slot) and _SETTINGS.get(name) in SLOT_FIELDS
    return (_SETTINGS[name], int(slot)) if is_slot else None


class HeaderLookup:
    """The field that a header names in one file: by campus.toml, or else by its spelling."""

    def __init__(self, settings: ReadingSettings, path: Path, of_readings: bool = False) -> None:
        self.named: dict[ColumnRole, str] = {}
        """The header that campus.toml gives for each field. An empty one turns the field off."""
        for key, header in settings.columns_for(path).items():
            if not (role := role_of(key)):
                raise BadInput(
                    f"campus.toml, columns.{key}: the fields are {', '.join(_SETTINGS)}."
                )
            if header == BLANK:
                raise BadInput(f"campus.toml, columns.{key}: fill in the blank.")
            self.named[role] = header
        self._known = (_KNOWN_OF_READINGS if of_readings else {}) | {
            header_key(header): HeaderMatch(field, SET_BY_HAND, slot)
            for (field, slot), header in self.named.items()
            if header
        }
        self._ignored = set(map(header_key, settings.files.ignore_columns))

    def match(self, header: str) -> HeaderMatch | None:
        found = self._known.get(header_key(header)) or match_header(header)
        if found and found.rank != SET_BY_HAND:
            return None if self.ignores(header) or self.is_off((found.field, found.slot)) else found
        return found

    def ignores(self, header: str) -> bool:
        return header_key(header) in self._ignored

    def is_off(self, role: ColumnRole) -> bool:
        return "" in (self.named.get(role), self.named.get((role[0], 0)))


@lru_cache(maxsize=1 << 14)
def match_header(header: str) -> HeaderMatch | None:
    words = header_words(header) if len(header) < 80 else []
    if found := _match_words(words):
        return found
    path = _NESTED.fullmatch(header)
    if path and (found := _match_words(header_words(path[2]))) and found.field in SLOT_FIELDS:
        return found._replace(slot=int(path[1]) + 1)
    for at, word in enumerate(words):
        slot = int(word) if word.isascii() and word.isdecimal() else _ORDINALS.get(word, 0)
        found = _match_words(words[:at] + words[at + 1 :]) if 0 < slot < FURTHER_SLOTS else None
        if found and found.field in SLOT_FIELDS:
            return found._replace(slot=slot)
    if slot := _FURTHER_MEETINGS.get("".join(words[:1]), 0):
        found = _match_words([word for word in words if word not in _FURTHER_MEETINGS])
        if found and found.field in SLOT_FIELDS:
            return found._replace(slot=slot)
    return _about_enrollment(_in_full(words))


def _match_words(words: list[str]) -> HeaderMatch | None:
    """The field that some words spell; less surely once such as `Class` or `Code` are left off."""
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


def _about_enrollment(words: list[str]) -> HeaderMatch | None:
    """Match the free names of an enrolment or its cap: `Day10_Enroll`, `Current Enrollment`."""
    others = [word for word in words if word != "enrollment"]
    if len(others) == len(words) or len(words) > 4:
        return None
    rank = 10 * any(map(_GROUP_TOTAL.match, others))
    if not any(map(_NOT_ENROLLED.match, others)):
        return HeaderMatch("enrollment", rank)
    is_cap = set(others) <= {"max", "capacity", "limit", "total", "section", "class"}
    return HeaderMatch("enrollment_cap", rank) if is_cap else None
