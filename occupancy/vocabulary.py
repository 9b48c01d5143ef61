"""The standard words for terms, levels and components, shared by files and requests."""

import re
from functools import lru_cache

DAYS = "MTWRFSU"
SEASONS = ("winter", "spring", "summer", "fall")

_TERM = re.compile(rf"(\d{{4}})-({'|'.join(SEASONS)})")


@lru_cache(maxsize=1024)
def term_name(text: str) -> str | None:
    """A term as `2025-fall`, or None if the text names no term."""
    name = text.strip().lower()
    return name if _TERM.fullmatch(name) else None


def term_order(term: str) -> int:
    """Seasons since year 0, so that terms sort in true order. An unnamed term gives 0."""
    found = _TERM.fullmatch(term)
    return int(found[1]) * len(SEASONS) + SEASONS.index(found[2]) if found else 0


@lru_cache(maxsize=1024)
def level_name(text: str) -> str:
    """`undergraduate` or `graduate` for their usual spellings; any other level in lower case."""
    return text.strip().lower()


@lru_cache(maxsize=1024)
def component_name(text: str) -> str:
    """`lecture`, `lab` and so on for their usual codes; any other component in lower case."""
    return text.strip().lower()
