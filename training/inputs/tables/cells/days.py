"""Tells from a whole column what its spellings of days mean."""

import re
from collections.abc import Callable

import pandas as pd

from occupancy.campus.settings.files import FileSettings
from occupancy.campus.weekdays import DAYS, MASK, DayStyle, day_letters
from training.inputs.tables.cells.languages import ENGLISH, day_readings, in_english, language_of
from training.inputs.tables.cells.times import UNSCHEDULED
from training.inputs.tables.questions import BLANK, Question, one_of

NUMBERED_DAYS = re.compile(r"[0-7](?:[ ,/]*[0-7]){0,4}")
_TWO_DAYS_APART = re.compile(r"(M|MO|MON) ?- ?(W|WE|WED)|(T|TU|TUE) ?- ?(R|TH|THU)", re.IGNORECASE)


def day_reader(
    column: pd.Series, settings: FileSettings, source: str, questions: list[Question]
) -> Callable[[str], str]:
    """Reads the column's cells as letters of MTWRFSU. What it cannot tell joins `questions`."""
    uses = {str(text): n for text, n in column.value_counts().items() if n and text}
    uses = {text: n for text, n in uses.items() if not UNSCHEDULED.fullmatch(text)}
    if 2 * sum(map(bool, map(NUMBERED_DAYS.fullmatch, uses))) > len(uses):
        if settings.monday_is is None:
            doubt = f"{source}: days are numbers. Which number is Monday?"
            questions.append(Question(doubt, "files", "monday_is", "0, 1 or 2", blank=BLANK))
        return lambda text: _numbered_days(text, settings.monday_is or 0) if text in uses else ""
    language = language_of(uses)
    english = {text: in_english(text, language) for text in uses}
    style = _day_style({english[text]: n for text, n in uses.items()}, settings, source, questions)
    return lambda text: day_letters(english[text], style) if text in uses else ""


def _numbered_days(text: str, monday: int) -> str:
    if not NUMBERED_DAYS.fullmatch(text):
        raise ValueError("it does not name days of the week, such as 1, 3")
    days = {(int(digit) - monday) % 7 for digit in text if digit.isdigit()}
    return "".join(DAYS[day] for day in sorted(days))


def _day_style(
    uses: dict[str, int], settings: FileSettings, source: str, questions: list[Question]
) -> DayStyle:
    cells = list(uses)
    spelt = " ".join(cells)

    def seen(pattern: str) -> bool:
        return any(re.search(pattern, cell.upper()) for cell in cells)

    def decided(key: str, doubt: str, evidence: dict[str, bool]) -> str:
        backed = [meaning for meaning, found in evidence.items() if found]
        if not (chosen := getattr(settings, key)) and len(backed) != 1:
            questions.append(Question(f"{source}: {doubt}.", "files", key, one_of(evidence)))
        return str(chosen or (backed or list(evidence))[0])

    is_list = seen(r"\w-\w+-\w")
    has_letters = seen(r"(?<![STH])U") and seen(r"T(?![UH])")
    style = DayStyle(hyphen_is_range=not is_list, tu_is_two_days=has_letters)
    if pair := next(filter(_TWO_DAYS_APART.fullmatch, cells), None):
        joined = any(
            "-" not in cell and len(day_readings(cell).get(ENGLISH, "")) > 1 for cell in cells
        )
        doubt = f'the days "{pair}" may or may not include the day between'
        meaning = decided(
            "hyphen_means", doubt, {"through": joined and not is_list, "and": is_list}
        )
        style = style._replace(hyphen_is_range=meaning == "through")
    if seen(r"TH(?![UR])"):
        lone_h = seen(r"(?<!T)H")
        named = seen(r"T\W*W?\W*TH|W\W*TH|TU") or ("Th" in spelt and not lone_h)
        doubt = 'the days "TH" may be Thursday (R), or Tuesday and Thursday (TR)'
        style = style._replace(th_means=decided("th_means", doubt, {"R": named, "TR": lone_h}))
    if seen(r"SU(?!N)"):
        named = (seen("TU") and not has_letters) or seen(r"SA|SSU|MO|WE") or "Su" in spelt
        letters = seen(r"(?<![STH])U|(?<![FHU])R") and not named
        doubt = 'the days "SU" may be Sunday (U), or Saturday and Sunday (SU)'
        style = style._replace(su_means=decided("su_means", doubt, {"U": named, "SU": letters}))
    if masks := {text.upper(): n for text, n in uses.items() if MASK.fullmatch(text.upper())}:
        # The first flag is Sunday or Monday, the sixth Friday or Saturday; weekends are quiet.
        first, sixth = (sum(n for mask, n in masks.items() if mask[at] in "Y1") for at in (0, 5))
        doubt = f'days like "{next(iter(masks))}" may start on Sunday or on Monday'
        evidence = {"sunday": sixth > 3 * first, "monday": first > 3 * sixth}
        style = style._replace(week_starts=decided("week_starts", doubt, evidence))
    return style
