"""The term of each row: from its own cell, its dates, or the name of its sheet or file."""

import datetime as dt
import re
from itertools import chain

import numpy as np
import pandas as pd

from occupancy.arrays import Ints
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.vocabulary import season_of, term_name
from occupancy.names import match_key
from training.inputs.tables.categories import distinct, texts
from training.inputs.tables.questions import Question, quoted
from training.inputs.tables.sheet import Sheet

# Codes are each campus's own. Only endings that plainly are a month are read without asking.
_BANNER = re.compile(r"((?:19|20)\d\d)0([15689])")
_PEOPLESOFT = re.compile(r"(?:1|2(?!0))(\d\d)([1235-9])")
_CODE = re.compile(r"\d{4}|\d{6}")
_SEASON_STARTING = dict(enumerate(["spring"] * 4 + ["summer"] * 2 + ["fall"] * 6, 1))
_SEASON_AROUND = dict(enumerate(["winter"] * 2 + ["spring"] * 3 + ["summer"] * 3 + ["fall"] * 4, 1))
_MIDDLES = {"winter": (2, 1), "spring": (3, 25), "summer": (7, 1), "fall": (10, 25)}
_LATEST_START_DAYS = 100
_LONGEST_TERM_DAYS = 170
_SPILL_DAYS = 45
_SPILL_SHARE = 0.2


class _Labels:
    """The distinct term cells of some rows, and the terms that words alone make of them."""

    def __init__(self, rows: pd.DataFrame, sheet: Sheet, campus: CampusSettings) -> None:
        self.cells, self.codes = distinct(rows, ["term", "year"])
        self.own = {match_key(label): term for label, term in campus.files.terms.items()}
        titles = [title for title in sheet.titles if not re.search(r"\d:\d\d", title)]
        context = [sheet.name, *titles, sheet.path.stem, sheet.path.name]
        self._code = next(filter(_CODE.fullmatch, context), "")
        self.labels = [
            cell if not cell or self._named(cell) else f"{cell} {year}".strip()
            for cell, year in self.cells
        ]
        named = (self.own.get(match_key(c)) for c in context), map(term_name, context)
        of_the_file = next(filter(None, chain(*named)), "") if len(set(self.labels)) == 1 else ""
        self.names = [self._named(label) or of_the_file for label in self.labels]

    def _named(self, label: str) -> str:
        return self.own.get(match_key(label)) or term_name(label) or ""

    def decoded(self, label: str) -> str:
        return _decoded(label or self._code)


def named_terms(rows: pd.DataFrame, sheet: Sheet, campus: CampusSettings) -> "pd.Categorical[str]":
    """Each row's term as far as it is known without dates, or else an empty one."""
    found = _Labels(rows, sheet, campus)
    names = [n or found.decoded(label) for label, n in zip(found.labels, found.names, strict=True)]
    return texts(names, found.codes)


def middle_of(term: str, campus: CampusSettings) -> int:
    if dates := campus.terms.get(term):
        return (dates.start.toordinal() + dates.end.toordinal()) // 2
    return dt.date(int(term[:4]), *_MIDDLES[season_of(term)]).toordinal()


def ask_for_term(sheet: Sheet, label: str, why: str = "") -> Question:
    """The question of which term a code is; or a sheet, if its rows have none."""
    label = label or sheet.name or sheet.path.name
    doubt = f"{sheet}: {f'{why}, so ' * bool(why)}which term is {quoted(label)}?"
    hint = "its year and season: YYYY-winter, YYYY-spring, YYYY-summer or YYYY-fall"
    return Question(doubt, "files.terms", quoted(label), hint)


def read_terms(
    rows: pd.DataFrame, sheet: Sheet, campus: CampusSettings, questions: list[Question]
) -> tuple["pd.Categorical[str]", dict[str, str]]:
    """Each row's term, and what each code was taken for. Dates are already ordinals."""
    found = _Labels(rows, sheet, campus)
    labels, codes = found.labels, found.codes
    dates = rows[["start_date", "end_date"]].to_numpy()

    def term_of(index: int, label: str, name: str) -> str:
        has_own_year = match_key(label) in found.own or term_name(found.cells[index][0])
        if name and (has_own_year or not label):
            return name
        by_dates = _term_around(dates[codes == index], campus)
        if name:  # its year is another column's, which may count academic years
            return by_dates if season_of(by_dates) == season_of(name) else name
        if not (name := by_dates or found.decoded(label)) and label:
            questions.append(ask_for_term(sheet, label))
        return name

    names = [term_of(at, *each) for at, each in enumerate(zip(labels, found.names, strict=True))]
    for at, label in enumerate(labels):
        if label and not found.names[at]:
            names[at] = _whole_term(at, names, codes, dates)
    guessed = {label: name for label, name in zip(labels, names, strict=True) if label != name}
    for label, name in guessed.items():
        is_shared = list(guessed.values()).count(name) > 1 and not dates.any()
        if name and _CODE.fullmatch(label) and match_key(label) not in found.own and is_shared:
            questions.append(ask_for_term(sheet, label, f"two codes look like {name}"))
    if len(set(names) - {""}) == 1 and not dates.any():
        names = [max(names)] * len(names)
    starts, start_codes = np.unique(dates[:, 0], return_inverse=True)
    by_date = _terms_by_date(starts.tolist(), np.bincount(start_codes).tolist(), campus)
    unnamed = np.array([not name for name in names], bool)[codes]
    return texts([*names, *by_date], np.where(unnamed, len(names) + start_codes, codes)), guessed


def _whole_term(at: int, names: list[str], codes: Ints, dates: Ints) -> str:
    """The term whose dates hold a code's, since a half-term may have a code of its own."""
    rows = pd.DataFrame(dates, codes)[dates.all(axis=1)].groupby(level=0)
    spans = rows.median().loc[rows.size().sort_values(ascending=False).index]
    if at not in spans.index:
        return names[at]
    first, last = spans.loc[at]
    holding = spans[
        (spans[0] <= first) & (last <= spans[1]) & (spans[1] - spans[0] < _LONGEST_TERM_DAYS)
    ]
    return names[holding.index[0]] if len(holding) else names[at]


def _decoded(code: str) -> str:
    if found := _BANNER.fullmatch(code) or _PEOPLESOFT.fullmatch(code):
        year = found[1] if len(found[1]) == 4 else f"20{found[1]}"
        return f"{year}-{_SEASON_STARTING[int(found[2])]}"
    return ""


def _term_around(dates: Ints, campus: CampusSettings) -> str:
    """The one term that these dates lie in, if they lie in one."""
    dates = dates[dates.all(axis=1)]
    if not len(dates) or np.ptp(np.percentile(dates[:, 0], [1, 99])) > _LATEST_START_DAYS:
        return ""
    middle = dt.date.fromordinal(int(np.median(dates.mean(axis=1))))
    return campus.term_on(middle) or f"{middle.year}-{_SEASON_AROUND[middle.month]}"


def _terms_by_date(starts: list[int], rows: list[int], campus: CampusSettings) -> list[str]:
    """The term of each first date. A few that spill over, as in January, join the term beside."""
    names = [_term_starting(day, campus) for day in starts]
    terms = pd.DataFrame({"day": starts, "rows": rows}, names).groupby(level=0)
    spans = terms.agg(first=("day", "min"), last=("day", "max"), rows=("rows", "sum"))
    joined = {}
    for name, own in spans.iterrows():
        is_near = (own["last"] - spans["last"] <= _SPILL_DAYS) & (
            spans["first"] - own["first"] <= _SPILL_DAYS
        )
        hosts = spans["rows"][is_near & (_SPILL_SHARE * spans["rows"] > own["rows"])]
        joined[name] = str(hosts.idxmax()) if len(hosts) else str(name)
    return [joined[name] for name in names]


def _term_starting(ordinal: int, campus: CampusSettings) -> str:
    if not ordinal:
        return ""
    day = dt.date.fromordinal(ordinal)
    season = "summer" if day.month == 7 else _SEASON_STARTING[day.month]
    return campus.term_on(day) or f"{day.year}-{season}"
