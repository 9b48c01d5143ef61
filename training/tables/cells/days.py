"""Tells from a whole column what its spellings of days mean."""

import re

import pandas as pd

from occupancy.campus.settings.files import FileSettings
from occupancy.campus.weekdays import MASK, DayStyle
from training.tables.cells.times import UNSCHEDULED
from training.tables.questions import question


def day_style(column: pd.Series, settings: FileSettings, source: str) -> DayStyle:
    uses = {str(text): n for text, n in column.value_counts().items() if n}
    cells = [text for text in uses if not UNSCHEDULED.fullmatch(text)]
    spelt = " ".join(cells)

    def seen(pattern: str) -> bool:
        return any(re.search(pattern, cell.upper()) for cell in cells)

    def decided(key: str, doubt: str, evidence: dict[str, bool]) -> str:
        backed = [meaning for meaning, found in evidence.items() if found]
        if not (chosen := getattr(settings, key)) and len(backed) != 1:
            raise question(f"{source}: {doubt}.", "files", key, evidence)
        return str(chosen or backed[0])

    style = DayStyle(hyphen_is_range=not seen(r"\w-\w+-\w"))
    if seen(r"TH(?![UR])"):
        lone_h = seen(r"(?<!T)H")
        named = seen(r"T\W*W?\W*TH|W\W*TH|TU") or ("Th" in spelt and not lone_h)
        doubt = 'the days "TH" may be Thursday (R), or Tuesday and Thursday (TR)'
        style = style._replace(th_means=decided("th_means", doubt, {"R": named, "TR": lone_h}))
    if seen(r"SU(?!N)"):
        named = seen(r"SA|SSU|MO|TU|WE") or "Su" in spelt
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
