"""Splits a place into the words by which it is compared."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from occupancy.names import match_key

MAX_CHARACTERS = 20_000
_LINK = re.compile(r"(?:https?://|www\.)[^\s;,]+|[^\s;,]{1,64}@[^\s;,]+", re.IGNORECASE)
_SEPARATOR = re.compile(r"[;,/&+|\n()\[\]]| - |(?<=\w) (?:and|or) (?=\w)", re.IGNORECASE)
"""A building may be called `OR`, so such a word parts only what stands on both sides of it."""
_SHORT_LETTERS = re.compile(r"(?<!\d)(\d+ ?)([a-z](?: ?(?:[/&+,]|and) ?[a-z]\b)+)", re.IGNORECASE)
_SHORT_NUMBERS = re.compile(r"(?<!\d)(\d{2,4})(\d(?:/\d\b)+)")
_ENDING = re.compile(r"\b\w\b")
_PRIVATE = re.compile(
    r"\b(?:pass\w*|pw|pwd|pin|code|kenncode|meeting id|tel|phone|dial\w*)\b"
    r"|\+?\(?\d(?:[-. ()]{0,2}\d){6}",
    re.IGNORECASE,
)
_MAX_SHOWN = 100
_ROOM_WORDS = {"ROOM", "ROOMS", "RM", "RMS"}
_RUN_TOGETHER = re.compile(r"\b([^\W\d]{2,})(?=\d)")
_BETWEEN_DIGITS = re.compile(r"(?<!\d)-|-(?!\d)")


class Word(NamedTuple):
    text: str
    part: int
    """Which of the place's parts it is in. Commas, slashes, brackets and the like divide them."""


def without_links(place: str) -> str:
    """A place without web and mail addresses. A meeting's link may hold its password."""
    return _LINK.sub("", place[:MAX_CHARACTERS]).strip(" ;,")


def shown_place(place: str) -> str:
    """A place as it may be printed: without links, and cut before a passcode or a phone number."""
    plain = "".join(c if c.isprintable() else " " for c in without_links(place)[: _MAX_SHOWN + 20])
    return " ".join(_PRIVATE.split(plain)[0].split())[:_MAX_SHOWN].strip(" ,;:(-") or "..."


def spelt_out(place: str) -> str:
    """`101A/B` as `101A, 101B`, and `101/2` as `101, 102`."""

    def each_room(found: re.Match[str]) -> str:
        stem, endings = found[1], _ENDING.findall(found[2])
        return ", ".join(stem.strip() + ending for ending in endings)

    return _SHORT_NUMBERS.sub(each_room, _SHORT_LETTERS.sub(each_room, place))


def parts_of(place: str) -> list[str]:
    return [part.strip() for part in _SEPARATOR.split(place)]


def words_of(place: str) -> list[Word]:
    """A place's words, in capitals and without accents or "room". `CASE134` is two."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", place) if not unicodedata.combining(c))
    return [
        Word(text, part)
        for part, piece in enumerate(parts_of(plain))
        for text in _RUN_TOGETHER.sub(r"\1-", match_key(piece)).split("-")
        if text and text not in _ROOM_WORDS
    ]


def joined(words: Iterable[str]) -> str:
    """One key for `221_A`, `221 A` and `221A`. Only numbers stay apart, as in `1-101`."""
    return _BETWEEN_DIGITS.sub("", "-".join(words))


def key_of(name: str) -> str:
    return joined(word.text for word in words_of(name))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
