"""Learns the attendance rung, and serves it only where later weeks bear it out."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Forecast
from occupancy.model.attendance import (
    FRESH_DAYS,
    SETTLING_DAYS,
    AttendanceModel,
    Turnout,
    turnout_features,
    turnout_keys,
)
from training.attendance.counts import Counted
from training.forests import boost_quantile, grow_forest

MAX_BREAK_DAYS = 14
"""Without term dates, a longer pause in the counts may be the end of a term."""
BACKTEST_WEEKS = 4
MIN_TESTED = 30
_MIN_LEARNED = 50
_MAX_GROWN_ON = 15_000
_HALF_LIFE_DAYS = 28
_SIGNIFICANCE = 0.01


_Replayed = list[tuple[Counted, Forecast]]
_Trial = Callable[[float], _Replayed]
"""One week's forecasts, from the weeks before it, at any level."""


class _Term(NamedTuple):
    name: str
    start: int
    end: int | None
    counts: list[Counted]


class _Week(NamedTuple):
    """A week's classes, with all that was known when it began."""

    term: _Term
    counts: list[Counted]
    before: dict[str, Turnout]
    held: list[Counted]
    features: list[tuple[float, ...]]


class Attendance(NamedTuple):
    model: AttendanceModel | None
    verdict: str
    replayed: Sequence[tuple[Counted, Forecast]] = ()
    """The backtest, at the level that had been learned before each week."""


def learn_attendance(counts: Sequence[Counted], campus: CampusSettings) -> Attendance:
    """`counts` are in order of date."""
    terms = _terms([c for c in counts if c.meeting.enrollment and c.meeting.settled], campus)
    weeks: list[_Week] = []
    turnouts: dict[str, Turnout] = {}
    for term in terms:
        turnouts = {}
        weeks += _weeks(term, turnouts)
    late = [
        at
        for at, w in enumerate(weeks)
        if w.held and _day(w.counts[0]) >= w.term.start + SETTLING_DAYS
    ]
    learned = np.cumsum([0, *(len(week.held) for week in weeks)])
    levels = [campus.quantile + (1 - campus.quantile) * step for step in (0, 0.3, 0.6, 0.8, 0.95)]
    trials: list[_Trial] = []
    replayed, level = [], levels[0]
    for at in [at for at in late if learned[at] >= _MIN_LEARNED][-BACKTEST_WEEKS:]:
        week = weeks[at]
        model = _model(weeks[:at], week.term, week.before, _day(week.counts[-1]), campus.quantile)
        trials.append(cache(partial(_replay, model, week.held)))
        replayed += trials[-1](level)
        held = (each for each in levels if _holds(_hits(trials, each), campus.quantile, 0.2))
        level = next(held, levels[-1])
    if len(hits := _hits(trials, level)) < MIN_TESTED:
        why = f"its backtest needs {MIN_TESTED} counted classes after a term's third week"
        return Attendance(None, f"not served: {why}", replayed)
    cover = f"covered {np.mean(hits):.1%} of {len(hits):,} later classes"
    if not _holds(hits, campus.quantile, 0.2):
        return Attendance(None, f"not served: at its widest it {cover}", replayed)

    term = terms[-1]
    latest = max(_day(each) for each in term.counts if each.headcount)
    later_terms = [
        t.start.toordinal() - 1 for t in campus.terms.values() if t.start.toordinal() > latest
    ]
    last_day = (
        min(latest + FRESH_DAYS, term.end)
        if term.end
        else min([latest + MAX_BREAK_DAYS, *later_terms])
    )
    rooms = defaultdict(list)
    for (each, _), hit in zip(replayed, hits, strict=True):
        rooms[each.meeting.room_id].append(hit)
    doubted = [
        room for room, own in rooms.items() if not _holds(own, campus.quantile, _SIGNIFICANCE)
    ]
    model = _model(weeks, term, turnouts, last_day, campus.quantile)
    verdict = f"served until {dt.date.fromordinal(last_day)}; it {cover}"
    verdict += f", and is withheld from {len(doubted)} of {len(rooms)} rooms" * bool(doubted)
    return Attendance(replace(model, level=level, doubted_rooms=tuple(doubted)), verdict, replayed)


def _replay(model: AttendanceModel, counts: list[Counted], level: float) -> _Replayed:
    forecasts = replace(model, level=level).forecast([each.meeting for each in counts])
    return [(each, found) for each, found in zip(counts, forecasts, strict=True) if found]


def _hits(trials: Sequence[_Trial], level: float) -> list[bool]:
    return [each.headcount <= found.upper for trial in trials for each, found in trial(level)]


def _holds(covered: list[bool], quantile: float, chance: float) -> bool:
    """Whether so few hits would be more than this likely, were the quantile right."""
    return bool(bdtr(sum(covered), len(covered), quantile) > chance)


def _day(counted: Counted) -> int:
    return counted.day.toordinal()


def _terms(counts: Sequence[Counted], campus: CampusSettings) -> list[_Term]:
    """Terms in which some class was held. Where any count lies in a dated term, only those do."""
    names = {day: campus.term_on(day) for day in {each.day for each in counts}}
    terms: list[_Term] = []
    if any(names.values()):
        for name, dates in campus.terms.items():
            own = [each for each in counts if names[each.day] == name]
            terms.append(_Term(name, dates.start.toordinal(), dates.end.toordinal(), own))
        terms.sort(key=lambda term: term.start)
    else:
        for each in counts:
            last = terms[-1].counts[-1] if terms else None
            if (
                not last
                or _day(each) - _day(last) > MAX_BREAK_DAYS
                or each.meeting.term != terms[-1].name
            ):
                terms.append(_Term(each.meeting.term, _day(each), None, []))
            terms[-1].counts.append(each)
    return [term for term in terms if any(each.headcount for each in term.counts)]


def _weeks(term: _Term, turnouts: dict[str, Turnout]) -> Iterator[_Week]:
    """Brings `turnouts` up to the end of the term. Empty meetings never enter a share."""
    shares: dict[str, list[float]] = defaultdict(list)
    for _, group in groupby(term.counts, lambda each: (_day(each) - term.start) // 7):
        counts = list(group)
        held = [each for each in counts if each.headcount]
        features = [turnout_features(c.meeting, c.day, term.start, turnouts)[1] for c in held]
        yield _Week(term, counts, dict(turnouts), held, features)
        by_key = defaultdict(list)
        for each in counts:
            for key in turnout_keys(each.meeting, each.day):
                by_key[key].append(each)
        for key, own in by_key.items():
            old = turnouts.get(key, Turnout())
            turnouts[key] = old._replace(empty=old.empty + sum(not c.headcount for c in own))
            if new := [c.headcount / c.meeting.enrollment for c in own if c.headcount]:
                mean = sum(new) / len(new)
                shares[key].append(max(new))
                turnouts[key] = turnouts[key]._replace(
                    last=mean,
                    smooth=0.4 * mean + 0.6 * (old.smooth if old.held else mean),
                    recent_peak=max(shares[key][-3:]),
                    peak=max(shares[key]),
                    least=min(shares[key]),
                    held=old.held + len(new),
                    last_day=max(_day(c) for c in own if c.headcount),
                )


def _model(
    weeks: Sequence[_Week],
    term: _Term,
    turnouts: dict[str, Turnout],
    last_day: int,
    quantile: float,
) -> AttendanceModel:
    held = [each for week in weeks for each in week.held][-_MAX_GROWN_ON:]
    table = np.array([row for week in weeks for row in week.features][-_MAX_GROWN_ON:], np.float32)
    shares = np.array([each.headcount / each.meeting.enrollment for each in held])
    ages = np.array([_day(held[-1]) - _day(each) for each in held])
    recency = 0.5 ** np.minimum(ages / _HALF_LIFE_DAYS, 3)
    forest = grow_forest(table, shares, shares.clip(max=1.5), np.ones(len(held)), recency, 8, 128)
    boosted = boost_quantile(table, shares, recency, quantile)
    held_share = sum(len(week.held) for week in weeks) / sum(len(week.counts) for week in weeks)
    return AttendanceModel(
        term.name, term.start, last_day, turnouts, forest, boosted, quantile, held_share
    )
