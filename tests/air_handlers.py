"""Simulated air handlers, each with a flow station, beside a synthetic record of a zone."""

import datetime as dt

import numpy as np

from occupancy.audit.airflow import judge_airflow
from occupancy.sensors.readings import AIRFLOW, Series
from occupancy.sensors.record import ServedAnswer, Timeline

RIGHT_VERDICTS = {
    "follows": "follows",
    "economiser": "follows",
    "stuck shut": "short",
    "stuck open": "ignores",
}
_DAYS, _FIRST_MONDAY = 28, int(dt.datetime(2025, 9, 1, tzinfo=dt.UTC).timestamp())


def verdict_on(kind, seed):
    """Four weeks of one to six rooms. Fans run from 07:00 to 22:00, and dampers lag."""
    random = np.random.default_rng([seed, *kind.encode()])
    designs = random.uniform(300, 1500, random.integers(1, 7))
    rooms = [_room(design, random) for design in designs]
    minutes = np.arange(_DAYS * 1440)
    asked = sum(cfm for cfm, _ in rooms).repeat(60)
    lag = random.integers(1, 8)
    flow = np.convolve(asked, np.ones(lag) / lag)[: len(minutes)]
    if kind == "stuck shut":
        flow = np.full(len(minutes), random.uniform(0, 0.15) * designs.sum())
    elif kind == "stuck open":
        flow = np.full(len(minutes), random.uniform(0.95, 1.5) * designs.sum())
    elif kind == "economiser":  # open whenever the weather is mild, which is most of the time
        warmth = random.normal(0, 1, _DAYS).repeat(1440) - np.cos(2 * np.pi * minutes / 1440)
        is_mild = warmth < np.quantile(warmth, random.uniform(0.4, 0.8))
        flow = np.where(is_mild, random.uniform(1, 3) * designs.sum(), flow)
    flow = flow * ((minutes % 1440 >= 7 * 60) & (minutes % 1440 < 22 * 60))

    read = minutes[random.integers(5) :: random.choice([5, 10, 15])]
    share, of_design = (0.15, 0.03) if kind == "economiser" else (0.05, 0.01)
    values = flow[read] * random.uniform(0.9, 1.1) * random.normal(1, share, len(read))
    values += random.normal(0, of_design * designs.sum(), len(read))
    flows = Series.of("zone:AHU", AIRFLOW, _FIRST_MONDAY + 60 * read, values.clip(0).round())
    return judge_airflow(flows, [line for _, line in rooms], designs.sum(), dt.UTC)[0]


def _room(design_cfm, random):
    """What was asked in each hour, and the record of it. Each week is like the first."""
    week = np.zeros((7, 24))
    week[:5, 8:18] = (random.random((5, 10)) < 0.5) * random.uniform(0.5, 1.2, (5, 10))
    shares = np.tile(week.ravel(), _DAYS // 7)
    levels, which = np.unique(shares, return_inverse=True)
    cfm = design_cfm * np.where(levels > 0, levels, 0.27)
    answers = [
        ServedAnswer("enrollment" if n else "vacant", 0, 0, air, n > 0, n > 0, "SYN", 1600, 0, None)
        for n, air in zip(levels.tolist(), cfm.tolist(), strict=True)
    ]
    starts = _FIRST_MONDAY + 3600 * np.arange(len(shares))
    return cfm[which], Timeline(starts, starts + 3600, which, answers)
