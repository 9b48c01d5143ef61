"""How rooms and categories are named, and when two spellings are the same name."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

LOOK_ALIKES = str.maketrans("OIL", "011")
"""The letters that are mistyped for digits."""
MIN_LIKENESS = 0.75
ZONE = "zone:"
"""Before a zone's name, it makes the id under which the zone's own readings are kept."""

_SEPARATORS = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def slug(*parts: str) -> str:
    """An id: `slug("L/L CM", "115")` is `L-L-CM-115`."""
    return _SEPARATORS.sub("-", " ".join(parts).upper()).strip("-")


@lru_cache(maxsize=1 << 16)
def match_key(name: str) -> str:
    """What is left of a name once case, punctuation and leading zeros are ignored."""
    return _LEADING_ZEROS.sub("", slug(name))


def is_like(word: str, name: str) -> bool:
    """Whether one is short for the other, as SCI and LFT are, or a slip of the keys from it."""
    short, long = sorted((word, name), key=len)
    letters = iter(long)
    if len(short) > 1 and short[0] == long[0] and all(letter in letters for letter in short):
        return True
    if sorted(word) == sorted(name):
        return True
    return SequenceMatcher(None, word, name).ratio() >= (MIN_LIKENESS if len(long) > 3 else 0.66)
