"""The standard words for terms, levels and components, shared by files and requests."""

import re
from functools import lru_cache

from occupancy.names import match_key

SEASONS = ("winter", "spring", "summer", "fall")

_TERM = re.compile(rf"(\d{{4}})-({'|'.join(SEASONS)})")
_TERM_WORDS = re.compile(r"[a-z]+|\d+")
_ACADEMIC_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)\s*[-/]\s*(?:19|20)?(\d\d)(?![-/]?\d)")


def spellings(table: dict[str, str]) -> dict[str, str]:
    """From each word's comma-separated spellings to the word, by `match_key`."""
    return {
        match_key(spelling): word
        for word, others in table.items()
        for spelling in (word, *others.split(","))
    }


_SEASONS = spellings(
    {
        "winter": "wi, win, wn, wint, january, intersession, hiver",
        "spring": "sp, spr, sprg, printemps, sose, sommersemester",
        "summer": "su, sum, sm, summ",
        "fall": "fa, fal, fl, f, autumn, au, aut, automne, herbst, wise, wintersemester",
    }
)
LEVELS = spellings(
    {
        "undergraduate": "UG, UGRD, U, UGRAD, undergrad, undergraduates, LD, UD, lower division, "
        "upper division, bachelor, bachelors",
        "graduate": "GR, GRAD, G, GD, GRD, PG, PGRD, postgraduate, graduates, masters, doctoral",
    }
)
_COMPONENTS = spellings(
    {
        "lecture": "LEC, LECT, LE, LSA",
        "lab": "laboratory, LB, labs",
        "lecture lab": "LCLB, lecture/lab (combo), lec/lab",
        "discussion": "DIS, DISC, DSC, recitation, REC, RCT",
        "seminar": "SEM, SE",
        "tutorial": "TUT",
        "studio": "STU, STD, STDO",
        "workshop": "WKS, WSP",
        "practicum": "PRA, PRAC",
    }
)


@lru_cache(maxsize=1024)
def term_name(text: str) -> str | None:
    """`2025-fall` from `Fall 2025`, `25/FA` and the like; None unless it names just one term."""
    words = _TERM_WORDS.findall(text.lower())
    seasons = {_SEASONS.get(word.upper()) for word in words if len(word) > 3 or len(words) < 4}
    seasons.discard(None)
    years = {int(word) for word in words if re.fullmatch(r"(19|20)\d\d", word)}
    if not years and len(words) < 4:
        years = {2000 + int(word) for word in words if re.fullmatch(r"\d\d", word)}
    both = _ACADEMIC_YEAR.search(text)
    if both and (int(both[1]) + 1) % 100 == int(both[2]):
        years = {int(both[1]) + (seasons != {"fall"})}
    return f"{years.pop()}-{seasons.pop()}" if len(years) == len(seasons) == 1 else None


@lru_cache(maxsize=1024)
def term_order(term: str) -> int:
    """Seasons since year 0, so that terms sort in true order. An unnamed term gives 0."""
    found = _TERM.fullmatch(term)
    return int(found[1]) * len(SEASONS) + SEASONS.index(found[2]) if found else 0


def season_of(term: str) -> str:
    return term[5:]


def level_name(text: str) -> str:
    """`undergraduate` or `graduate` for their usual spellings; any other level in lower case."""
    return LEVELS.get(match_key(text), text.strip().lower())


def component_name(text: str) -> str:
    """`lecture`, `lab` and so on for their usual codes; any other component in lower case."""
    return _COMPONENTS.get(match_key(text), text.strip().lower())
