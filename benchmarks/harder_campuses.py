"""Pinball loss over the best peer's, on campuses made harder than the public data.

The peers are the scoreboard's, so this needs the libraries of ../shared/tools/requirements.txt.
"""

import sys
import zlib
from importlib import import_module
from itertools import combinations
from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.measure import show
from occupancy.campus.clock import parse_clock
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from tests import campuses
from tests.counted_terms import counted_rows, replay
from tests.shared_data import shared
from training.models.enrollment.backtest import before_registration, class_profile
from training.models.enrollment.forecaster import learn_enrollment
from training.models.enrollment.size_clusters import cluster_rooms
from training.models.evaluation.scores import pinball_losses

QUANTILE = 0.95


def main(folder):
    sys.path.append(str(shared("tools")))
    try:
        scoreboard = import_module("scoreboard")
    except ModuleNotFoundError as error:
        show("the peers cannot be run", f"{error.name} is not installed")
        return
    for name in ("uvm", "uconn", "psu_colleges"):
        table = pd.read_csv(campuses.sections(name), dtype=str, keep_default_na=False)
        for change in (as_published, a_quarter_of_the_rooms, seats_understated):
            change(table).to_csv(path := folder / "sections.csv", index=False)
            _enrollment(f"{name}, {change.__name__.replace('_', ' ')}", path, scoreboard)

    table = pd.read_csv(shared("data/counts/unsw.csv"))
    pairs = combinations(sorted(set(table["room"])), 2)
    cases = {
        "unsw": [table],
        "unsw, with lower turnout": [lower_turnout(table)],
        "unsw, two rooms at a time": [table[table["room"].isin(pair)] for pair in pairs],
    }
    for label, tables in cases.items():
        scores = [_attendance(each, folder / "counts.csv", scoreboard) for each in tables]
        _show(label, *map(fmean, zip(*scores, strict=True)))


def as_published(sections):
    return sections


def a_quarter_of_the_rooms(sections):
    return sections[_chance_by_room(sections, "kept") < 0.25]


def seats_understated(sections):
    """Three rooms in ten list only 10% to 60% of their seats."""
    seats = pd.to_numeric(sections["room_capacity"], errors="coerce")
    listed = (seats * (0.1 + 0.5 * _chance_by_room(sections, "share"))).round().clip(lower=1)
    is_wrong = _chance_by_room(sections, "wrong") < 0.3
    return sections.assign(room_capacity=listed.where(is_wrong, seats))


def lower_turnout(counts):
    """Full classes stay full, and half-full ones fall to under a third."""
    turnout = (counts["headcount"] / counts["enrollment"]) ** 1.8
    return counts.assign(headcount=np.ceil(turnout * counts["enrollment"]).astype(int))


def _chance_by_room(sections, purpose):
    seeds = (purpose + sections["building"] + sections["room"]).str.encode("utf-8").map(zlib.crc32)
    return seeds.map({seed: np.random.default_rng(seed).random() for seed in set(seeds)})


def _enrollment(label, path, scoreboard):
    _, earlier, later = scoreboard.split(path)
    peers = scoreboard.enrollment(path, peers_only=True)["pinball"]
    known, unseen = [m for m in _meetings(earlier) if m.enrollment], _meetings(later)
    enrollment = learn_enrollment(known, cluster_rooms(known, None), QUANTILE)
    for case, describe in {"course": before_registration, "profile": class_profile}.items():
        forecasts = Model(QUANTILE, enrollment=enrollment).forecast(list(map(describe, unseen)))
        _show(f"{label}: {case}", *_score(later["enrollment"], forecasts, peers[case].min()))


def _meetings(table):
    names = set(Meeting._fields) & set(table) - {"start_time", "end_time"}
    return [
        Meeting(
            **{name: row[name] for name in names} | {"level": row["level"].lower()},
            room_id=f"{row['building']}-{row['room']}",
            start_time=parse_clock(row["start_time"]),
            end_time=parse_clock(row["end_time"]),
        )
        for row in table.to_dict("records")
    ]


def _attendance(table, path, scoreboard):
    table.to_csv(path, index=False)
    best_peer = scoreboard.attendance(path, peers_only=True)["pinball"].min()
    rows, forecasts = zip(*replay(counted_rows(path)), strict=True)
    return _score([row.headcount for row in rows], forecasts, best_peer)


def _score(people, forecasts, best_peer):
    uppers = np.array([forecast.upper for forecast in forecasts])
    return pinball_losses(people, uppers, QUANTILE).mean() / best_peer, np.mean(people <= uppers)


def _show(label, ratio, cover):
    show(label, f"{ratio:.3f} of the best peer's loss; {cover:.1%} covered")
