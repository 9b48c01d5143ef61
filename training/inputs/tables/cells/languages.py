"""The days of the week in other languages, put into English."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache

from occupancy.campus.weekdays import DAYS, day_letters
from training.inputs.tables.cells.text import without_accents

ENGLISH = "en"
_ENGLISH_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ENGLISH_NAMES = "monday tuesday wednesday thursday/r/h friday saturday sunday/u"
# From Monday on. A name may be cut to two letters; short forms that differ follow a slash.
_DAY_NAMES = {
    "es": "lunes/l martes/m miercoles/x/i/w jueves/j viernes/v sabado/s domingo/d",
    "es-m": "lunes/l martes/a/k miercoles/m jueves/j viernes/v sabado/s domingo/d",
    "pt": "segunda terca quarta quinta sexta sabado domingo",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "it": "lunedi martedi mercoledi giovedi venerdi sabato domenica",
    "ca": "dilluns/dl dimarts/dt dimecres/dc dijous/dj divendres/dv dissabte/ds diumenge/dg",
    "de": "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "nl": "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "sv": "mandag tisdag/tirsdag onsdag torsdag fredag lordag/lørdag sondag/søndag",
    "fi": "maanantai tiistai keskiviikko torstai perjantai lauantai sunnuntai",
    "pl": "poniedzialek/pn wtorek sroda czwartek piatek/pt sobota niedziela/nd",
    "tr": "pazartesi/pzt sali carsamba persembe cuma cumartesi/cmt pazar",
    "id": "senin selasa rabu kamis jumat sabtu minggu",
    "ru": "понедельник/пн вторник среда четверг/чт пятница/пт суббота/сб воскресенье",  # noqa: RUF001
    "zh": "一 二 三 四 五 六 日/天",
    "ja": "月 火 水 木 金 土 日",
    "ko": "월 화 수 목 금 토 일",
}
_NOISE = re.compile(r"[- ]?feira|星期|[周週]|曜日?|요일|\b(?:y|e|et|und|en|och)\b")
_THROUGH = re.compile(r" (?:a|au|al|bis) ")


@cache
def _spellings(language: str) -> tuple[re.Pattern[str], Mapping[str, str]]:
    """A pattern for the language's days, and the English of each spelling."""
    meanings: dict[str, set[str]] = {}
    whole = {}
    for english, names in zip(_ENGLISH_DAYS, _DAY_NAMES[language].split(), strict=True):
        for name in names.split("/"):
            whole[name] = english
            for length in range(2, len(name)):
                meanings.setdefault(name[:length], set()).add(english)
    days = {short: min(meant) for short, meant in meanings.items() if len(meant) == 1} | whole
    return re.compile("|".join(sorted(days, key=len, reverse=True))), days


def in_english(text: str, language: str) -> str:
    """`Mon Wed` from `Seg, Qua`. Text that is not all days of the language stays as it is."""
    if language == ENGLISH:
        return text
    pattern, days = _spellings(language)
    plain = _THROUGH.sub("-", _NOISE.sub("", without_accents(text)))
    if not pattern.search(plain) or re.search(r"\w", pattern.sub("", plain)):
        return text
    english = pattern.sub(lambda name: f" {days[name[0]]} ", plain)
    return re.sub(" ?- ?", "-", " ".join(english.replace(".", " ").split()))


@lru_cache(maxsize=1 << 14)
def day_readings(text: str) -> Mapping[str, str]:
    """The days that text names, in each language in which it names some."""
    readings = {}
    for language in (ENGLISH, *_DAY_NAMES) if len(text) < 80 else ():
        english = in_english(text, language)
        try:
            if (language == ENGLISH or english != text) and (letters := day_letters(english)):
                readings[language] = letters
        except ValueError:
            continue
    return readings


def agreeing_languages(codes: Mapping[str, str]) -> list[str]:
    """The languages that read none of the campus's day codes as other days than it gives."""
    return [
        name
        for name in (ENGLISH, *_DAY_NAMES)
        if all(day_readings(code).get(name, days) == days for code, days in codes.items())
    ]


def languages_of(cells: Collection[str], codes: Mapping[str, str]) -> list[str]:
    """The languages in which most of a column's cells are days, with English first."""
    readings = [day_readings(cell) for cell in (*cells, *codes)]
    names = dict.fromkeys([ENGLISH, *agreeing_languages(codes)])
    scores = {name: sum(name in each for each in readings) for name in names}
    return [name for name, score in scores.items() if score == max(scores.values())]


def weekday_headings(headings: Sequence[str]) -> list[dict[str, int]]:
    """Each run of headings that begin the names of Monday to Friday, and its weekend if any.

    A run gives the position of each day's heading.
    """
    weeks = []
    for monday in range(len(headings) - 4):
        for names in (_ENGLISH_NAMES, *_DAY_NAMES.values()):
            spellings = [day.split("/") for day in names.split()]
            if all(_heads(headings, monday + day, spellings[day]) for day in range(5)):
                places = {DAYS[day]: monday + day for day in range(5)}
                if _heads(headings, monday + 5, spellings[5]):
                    places["S"] = monday + 5
                for at in (monday + len(places), monday - 1):
                    if _heads(headings, at, spellings[6]):
                        places.setdefault("U", at)
                weeks.append(places)
                break
    return weeks


def _heads(headings: Sequence[str], at: int, spellings: list[str]) -> bool:
    heading = _NOISE.sub("", headings[at]) if 0 <= at < len(headings) else ""
    return bool(heading) and any(name.startswith(heading) for name in spellings)
