"""The term of each row: from its own cell, its dates, or the name of its sheet or file."""

import datetime as dt
import re

import numpy as np
import pandas as pd

from occupancy.arrays import Ints
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import term_name
from occupancy.names import match_key
from training.tables.categories import distinct, texts
from training.tables.questions import question, quoted
from training.tables.sheet import Sheet

# Codes are each campus's own. Only endings that plainly are a month are read without asking.
_BANNER = re.compile(r"((?:19|20)\d\d)0([15689])")
_PEOPLESOFT = re.compile(r"(?:1|2(?!0))(\d\d)([1235-9])")
_CODE = re.compile(r"\d{4}|\d{6}")
_SEASON_STARTING = dict(enumerate(["spring"] * 4 + ["summer"] * 2 + ["fall"] * 6, 1))
_SEASON_AROUND = dict(enumerate(["winter"] * 2 + ["spring"] * 3 + ["summer"] * 3 + ["fall"] * 4, 1))
_LATEST_START_DAYS = 100


def read_terms(
    rows: pd.DataFrame, sheet: Sheet, campus: CampusSettings
) -> tuple["pd.Categorical[str]", dict[str, str]]:
    """Each row's term, and what each code was taken for. Dates are already ordinals."""
    cells, codes = distinct(rows, ["term", "year"])
    labels = [" ".join(cell).strip() if cell[0] else "" for cell in cells]
    own = {match_key(label): term for label, term in campus.files.terms.items()}
    titles = [title for title in sheet.titles if not re.search(r"\d:\d\d", title)]
    context = [sheet.name, *titles, sheet.path.stem, sheet.path.name]
    named = next(filter(None, (own.get(match_key(c)) or term_name(c) for c in context)), None)
    dates = rows[["start_date", "end_date"]].to_numpy()

    def term_of(index: int, label: str) -> str:
        if name := own.get(match_key(label)) or term_name(label):
            return name
        if named and len(labels) == 1:
            return named
        label = label or next(filter(_CODE.fullmatch, context), "")
        name = _around(dates[codes == index], campus) or _decoded(label)
        if not name and labels[index]:
            doubt = f"{sheet}: which term is {quoted(label)}? Put its year and season."
            raise question(doubt, "files.terms", quoted(label), ["2025-fall"])
        return name

    names = [term_of(index, label) for index, label in enumerate(labels)]
    guessed = {label: name for label, name in zip(labels, names, strict=True) if label != name}
    for label, name in guessed.items():
        if _CODE.fullmatch(label) and match_key(label) not in own and names.count(name) > 1:
            doubt = f"{sheet}: {quoted(label)} and another code both look like {name}. Name each."
            raise question(doubt, "files.terms", quoted(label), [name])
    if len(set(names) - {""}) == 1 and not dates.any():
        names = [max(names)] * len(names)
    starts, start_codes = np.unique(dates[:, 0], return_inverse=True)
    by_date = [_starting(int(day), campus) for day in starts]
    unnamed = np.array([not name for name in names], bool)[codes]
    return texts([*names, *by_date], np.where(unnamed, len(names) + start_codes, codes)), guessed


def _decoded(code: str) -> str:
    if found := _BANNER.fullmatch(code) or _PEOPLESOFT.fullmatch(code):
        year = found[1] if len(found[1]) == 4 else f"20{found[1]}"
        return f"{year}-{_SEASON_STARTING[int(found[2])]}"
    return ""


def _around(dates: Ints, campus: CampusSettings) -> str:
    """The one term that these dates lie in, if they lie in one."""
    dates = dates[dates.all(axis=1)]
    if not len(dates) or np.ptp(np.percentile(dates[:, 0], [1, 99])) > _LATEST_START_DAYS:
        return ""
    middle = dt.date.fromordinal(int(np.median(dates.mean(axis=1))))
    return campus.term_on(middle) or f"{middle.year}-{_SEASON_AROUND[middle.month]}"


def _starting(ordinal: int, campus: CampusSettings) -> str:
    if not ordinal:
        return ""
    day = dt.date.fromordinal(ordinal)
    season = "summer" if day.month == 7 else _SEASON_STARTING[day.month]
    return campus.term_on(day) or f"{day.year}-{season}"
