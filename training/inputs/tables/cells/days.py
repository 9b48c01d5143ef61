"""Tells from a whole column what its spellings of days mean."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from occupancy.campus.weekdays import DAYS, MASK, DayStyle, day_letters
from occupancy.names import match_key
from training.inputs.tables.cells.languages import (
    ENGLISH,
    agreeing_languages,
    day_readings,
    in_english,
    languages_of,
)
from training.inputs.tables.cells.times import UNSCHEDULED
from training.inputs.tables.memory import SheetChoices
from training.inputs.tables.questions import BLANK, Question, one_of, quoted

NUMBERED_DAYS = re.compile(r"[0-7](?:[ ,/]*[0-7]){0,4}")
_MIN_ROWS_OF_A_CODE = 3
_SPELT = re.compile(r"[a-z]|MON|TUE|WED|THU|FRI|SAT|SUN|\w{5}")
"""A name, in which a letter is no code."""
_TWO_DAYS_APART = re.compile(r"(M|MO|MON) ?- ?(W|WE|WED)|(T|TU|TUE) ?- ?(R|TH|THU)", re.IGNORECASE)


def day_reader(column: pd.Series, choices: SheetChoices) -> Callable[[str], str]:
    """A function that reads the column's cells as letters of MTWRFSU. Doubts are asked about."""
    settings = choices.settings
    counts = {str(text): n for text, n in column.value_counts().items() if n and text}
    codes = {match_key(code): days for code, days in settings.days.items()}
    given, uses = {text: _by_codes(text, codes) for text in counts}, Counter[str]()
    for text, (_, rest) in given.items():
        if rest and not UNSCHEDULED.fullmatch(rest):
            uses[rest] += counts[text]
    if 2 * sum(map(bool, map(NUMBERED_DAYS.fullmatch, uses))) > len(uses):
        if settings.monday_is is None:
            doubt = f"{choices.source}: days are numbers. Which number is Monday?"
            choices.questions.append(
                Question(doubt, "files", "monday_is", "0, 1 or 2", ("0", "1", "2"), blank=BLANK)
            )
        read = partial(_numbered_days, monday=settings.monday_is or 0)
    else:
        language = _language(list(uses), choices)
        _ask_about_letters(uses, language, choices)
        style = _day_style({in_english(text, language): n for text, n in uses.items()}, choices)
        read = partial(_spelt_days, language=language, style=style)

    def letters(text: str) -> str:
        known, rest = given.get(text, ("", ""))
        days = known + (read(rest) if rest in uses else "")
        return "".join(day for day in DAYS if day in days)

    return letters


def _by_codes(text: str, codes: Mapping[str, str]) -> tuple[str, str]:
    """The days of the codes of [files.days] in a cell, and the rest of the cell."""
    if not codes:
        return "", text
    if match_key(text) in codes:
        return codes[match_key(text)], ""
    known = "|".join(sorted(map(re.escape, codes), key=len, reverse=True))
    if not (pieces := re.split(rf"\b((?:{known})+)\b", text, flags=re.IGNORECASE))[1:]:
        if day_readings(text) and _SPELT.search(text):
            return "", text
        pieces = re.split(f"({known})", text, flags=re.IGNORECASE)
    if "-" in text:  # it may be a range
        return "", text
    days = "".join(codes[code] for code in re.findall(known, " ".join(pieces[1::2]).upper()))
    return days, " ".join(pieces[::2]).strip(" ,/")


def _spelt_days(text: str, language: str, style: DayStyle) -> str:
    try:
        return day_letters(in_english(text, language), style)
    except ValueError as error:
        raise ValueError(f"{error}; if it is a code, give its days under [files.days]") from None


def _language(cells: Sequence[str], choices: SheetChoices) -> str:
    """The language that reads most cells. A cell that two would read apart is asked about."""
    given = choices.settings.days
    best, earlier = languages_of(cells, given), choices.recall("language")
    rivals = [earlier] if earlier in best else best[:1] if best[0] == ENGLISH else best
    if was := choices.differs("language", rivals[0]):
        rivals = [*rivals, *(each for each in agreeing_languages(given) if each == was)]
    for cell in sorted(cells, key=len):
        meanings = dict.fromkeys(filter(None, map(day_readings(cell).get, rivals)))
        if len(meanings) > 1:
            doubt = f"{choices.source}: the days {quoted(cell)} can be read in more than one way."
            hint = f"{one_of(meanings)}, of MTWRFSU"
            choices.questions.append(
                Question(doubt, "files.days", quoted(cell), hint, tuple(meanings))
            )
            return rivals[0]
    if len(best) == 1 or (cells and best[0] == ENGLISH and not earlier):
        choices.chosen["language"] = best[0]
    return rivals[0]


def _numbered_days(text: str, monday: int) -> str:
    if not NUMBERED_DAYS.fullmatch(text):
        raise ValueError("it does not name days of the week, such as 1, 3")
    days = {(int(digit) - monday) % 7 for digit in text if digit.isdigit()}
    return "".join(DAYS[day] for day in sorted(days))


def _ask_about_letters(uses: Mapping[str, int], language: str, choices: SheetChoices) -> None:
    """Ask about a frequent letter that names no day, or whose usual day another code has."""
    given = {code.upper(): days for code, days in choices.settings.days.items() if len(code) == 1}
    letters, unread = set[str](), Counter[str]()
    for cell in (each for each in uses if re.fullmatch("[A-Z]{1,4}", each)):
        letters.update(cell)
        if language not in day_readings(cell):
            unread.update(dict.fromkeys(cell, uses[cell]))
    for letter in sorted(letters - given.keys()):
        usual = day_readings(letter).get(language)
        is_a_code = not usual and unread[letter] >= _MIN_ROWS_OF_A_CODE
        if is_a_code or usual in given.values():
            doubt = f"{choices.source}: which day is {quoted(letter)}?"
            hint = 'its day, of MTWRFSU; or "" for none'
            choices.questions.append(
                Question(doubt, "files.days", quoted(letter), hint, tuple(DAYS))
            )


def _day_style(uses: dict[str, int], choices: SheetChoices) -> DayStyle:
    """What the column means by `TH`, `SU`, a hyphen or a mask, judged from its other cells."""
    cells = [cell for cell in uses if ENGLISH in day_readings(cell)]
    spelt = " ".join(cells)

    def seen(pattern: str) -> bool:
        return any(re.search(pattern, cell.upper()) for cell in cells)

    is_list = seen(r"\w-\w+-\w")
    has_letters = seen(r"(?<![STH])U") and seen(r"T(?![UH])")
    style = DayStyle(hyphen_is_range=not is_list, tu_is_two_days=has_letters)
    if pair := next(filter(_TWO_DAYS_APART.fullmatch, cells), None):
        joined = any(
            "-" not in cell and len(day_readings(cell).get(ENGLISH, "")) > 1 for cell in cells
        )
        doubt = f'the days "{pair}" may or may not include the day between'
        meaning = choices.decide(
            "hyphen_means", doubt, {"through": joined and not is_list, "and": is_list}
        )
        style = style._replace(hyphen_is_range=meaning == "through")
    if seen(r"TH(?![UR])"):
        lone_h = seen(r"(?<!T)H")
        named = seen(r"T\W*W?\W*TH|W\W*TH|TU") or ("Th" in spelt and not lone_h)
        doubt = 'the days "TH" may be Thursday (R), or Tuesday and Thursday (TR)'
        style = style._replace(
            th_means=choices.decide("th_means", doubt, {"R": named, "TR": lone_h})
        )
    if seen(r"SU(?!N)"):
        named = (seen("TU") and not has_letters) or seen(r"SA|SSU|MO|WE") or "Su" in spelt
        letters = seen(r"(?<![STH])U|(?<![FHU])R") and not named
        doubt = 'the days "SU" may be Sunday (U), or Saturday and Sunday (SU)'
        style = style._replace(
            su_means=choices.decide("su_means", doubt, {"U": named, "SU": letters})
        )
    if masks := {text.upper(): n for text, n in uses.items() if MASK.fullmatch(text.upper())}:
        # The first flag is Sunday or Monday, the sixth Friday or Saturday; weekends are quiet.
        first, sixth = (sum(n for mask, n in masks.items() if mask[at] in "Y1") for at in (0, 5))
        doubt = f'days like "{next(iter(masks))}" may start on Sunday or on Monday'
        evidence = {"sunday": sixth > 3 * first, "monday": first > 3 * sixth}
        style = style._replace(week_starts=choices.decide("week_starts", doubt, evidence))
    return style
