"""Text in a cell: its tidy form, and whether it may be a person's name."""

import html
import re
import unicodedata

MAX_KEPT_CHARACTERS = 80
NO = ("", "N", "NO", "0", "FALSE", "-", ".", "NÃO", "NON", "NEIN")
"""The marks that say no."""

_BLANK = re.compile(r"[-=_.?*\u2013\u2014\s]*|(?i:#?n/a|null|none)|nan|NaN|NaT")
_SPACES = re.compile(r"[^\S\n]+")
_LINE_BREAK = re.compile(r" ?(?:\r\n?|\n|<br ?/?>) ?", re.IGNORECASE)
_SCIENTIFIC = re.compile(r"\d\.\d+E\+0\d")
_WRAPPED = re.compile(r'^="(.*)"$|^(\d+)[.,]0$')
_HTML_ENTITY = re.compile(r"&#?\w{2,6};")
_QUOTED_ITEM = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_QUOTED_LIST = re.compile(rf"\[ ?(?:(?:{_QUOTED_ITEM.pattern}),? ?)*\]")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u00ad\ufeff"))

_WORD = r"[^\W\d_](?:[^\W\d_]|['\u2019-])+"
_INITIAL = r"[^\W\d_]\.?"
_PLAIN_NAME = re.compile(
    rf"{_WORD}(?: {_WORD})?, ?(?:{_WORD}|{_INITIAL})(?: {_WORD}| ?{_INITIAL}){{0,2}}"
    rf"|(?:[^\W\d_]\. ?)+{_WORD}(?: {_WORD})?|{_WORD} [^\W\d_]\.(?: {_WORD})?"
    rf"|(?i:dr|prof|professor|mr|mrs|ms)\.? {_WORD}.*|.*\w@\w+\.\w.*"
)
_ID_BEHIND = re.compile(r" \(.*[)\]]$")
_FULL_NAME = re.compile(rf"{_WORD}(?: {_INITIAL})?(?: {_WORD}){{1,3}}")
_CAMPUS_WORD = re.compile(
    r"(olog(y|ies)|ics?|ences?|studies|eering|tions?|ments?|ures?|istry|graphy|sophy|nomy|ities)\b"
    r"|\b(arts?|and|of|the|for|school|college|facul\w+|dep\w+|div\w*|hall|build\w+|bldg|cent(er|re)"
    r"|room|lab\w*|campus|house|library|theat\w+|main|north|south|east|west|business|law|health"
    r"|nursing|medicine|history|lang\w*|design|media|social|program\w*|admin\w*|sci\w*|engr?|math\w*"
    r"|lec\w*|seminar|stud(y|io)|online|session|term|week\w*|(under)?grad\w*|general|other|class\w*"
    r"|auditorium|gym\w*|wing|research|honors|affairs|services"
    r"|english|account\w+|finance|market\w+|education)\b",
    re.IGNORECASE,
)


def tidy_cell(cell: str) -> str:
    """A cell without padding, invisible characters and spreadsheets' marks. Its lines stay.

    What a script leaves behind goes too: `&amp;` is `&`, and `['A', 'B']` is two lines.
    """
    if cell.isascii() and cell.isdigit():  # most of the distinct cells of a large file
        return cell
    cell = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)
    if _QUOTED_LIST.fullmatch(cell):
        cell = "\n".join(map("".join, _QUOTED_ITEM.findall(cell)))
    cell = unicodedata.normalize("NFKC", cell).translate(_INVISIBLE)
    cell = _SPACES.sub(" ", _LINE_BREAK.sub("\n", cell)).rstrip().lstrip(" ").removeprefix("'")
    cell = _WRAPPED.sub(r"\1\2", cell)
    if _SCIENTIFIC.fullmatch(cell):
        return f"{float(cell):.15g}"
    return "" if _BLANK.fullmatch(cell) else cell


def without_accents(text: str) -> str:
    """Text in lower case and without accents."""
    letters = unicodedata.normalize("NFD", text.lower().replace("\u0131", "i").replace("ł", "l"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))


def is_name(text: str) -> bool:
    """Whether text has a form that only people's names have, such as `Surname, A.`."""
    return bool(_PLAIN_NAME.fullmatch(text)) and ("@" in text or not names_a_unit(text))


def may_be_name(text: str) -> bool:
    """Whether text is a name, or a few words of which none is usual for a subject or a place."""
    return is_name(text) or (bool(_FULL_NAME.fullmatch(text)) and not names_a_unit(text))


def names_a_unit(text: str) -> bool:
    """Whether text has a word that is usual in the name of a subject, a school or a place."""
    return bool(_CAMPUS_WORD.search(text))


def can_be_kept(text: str) -> bool:
    """Whether text may reach the store: it is one short line, and nobody's name."""
    is_short = len(text) <= MAX_KEPT_CHARACTERS
    return is_short and (text.isalnum() or not ("\n" in text or is_name(_ID_BEHIND.sub("", text))))


def if_keepable(text: str) -> str:
    return text if can_be_kept(text) else ""
