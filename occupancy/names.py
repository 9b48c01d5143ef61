"""How rooms and categories are named, and when two spellings are the same name."""

import re
from functools import lru_cache

_SEPARATORS = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def slug(*parts: str) -> str:
    """An id: `slug("L/L CM", "115")` is `L-L-CM-115`."""
    return _SEPARATORS.sub("-", " ".join(parts).upper()).strip("-")


@lru_cache(maxsize=1 << 16)
def match_key(name: str) -> str:
    """What is left of a name once case, punctuation and leading zeros are ignored."""
    return _LEADING_ZEROS.sub("", slug(name))
