"""Real registrars' rows as nightly exports, and whether their classes get their air."""

import csv
import datetime as dt
import io
from collections import Counter
from random import Random

from occupancy.campus.moments import days_from, start_of
from occupancy.forecast.snapshot import answer_room, day_schedule


def as_file(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def short_classes(rows, snapshot, first_day):
    """The classes of a week with less air than their people need, or than design airflow."""
    campus, directory, people = snapshot.planner.campus, snapshot.planner.directory, Counter()
    for row in rows:
        room = directory.room(f"{row['building']} {row['room']}")
        if room and row["start_time"] and not row.get("status", "").startswith("Cancel"):
            for day in days_from(first_day, first_day + dt.timedelta(6)):
                is_in_term = bool(campus.terms_on(day))
                if is_in_term and "MTWRFSU"[day.weekday()] in row["days"]:
                    hour, minute = map(int, row["start_time"].split(":"))
                    at = start_of(day, campus.zone, 60 * hour + minute + 20)
                    people[room, at] += int(row["enrollment"] or 0)
    answers = {key: answer_room(*key, snapshot).period for key in people}
    return [
        (room.room_id, at, count, answers[room, at].forecast)
        for (room, at), count in people.items()
        if answers[room, at].forecast.basis != "fallback"
        and answers[room, at].forecast.upper < count
    ]


def people_air(snapshot, first_day, last_day):
    """The people that every room is ventilated for, in every hour of some days."""
    return sum(
        period.air.design_headcount * (period.end - period.start) / 3600
        for room in snapshot.planner.directory.separate_rooms
        for day in days_from(first_day, last_day)
        for period in day_schedule(room, day, snapshot)
    )


# Ways to spoil an export


def times_shifted(rows):
    def later(clock):
        return clock and f"{(int(clock[:2]) + 5) % 24:02}{clock[2:]}"

    return [row | {name: later(row[name]) for name in ("start_time", "end_time")} for row in rows]


def days_shifted(rows):
    return [
        row | {"days": row["days"].translate(str.maketrans("MTWRFSU", "TWRFSUM"))} for row in rows
    ]


def rooms_one_row_out(rows):
    place = ("building", "room", "room_capacity")
    return [row | {n: rows[at - 1].get(n, "") for n in place} for at, row in enumerate(rows)]


def times_sorted_alone(rows):
    times = sorted((row["start_time"], row["end_time"]) for row in rows)
    return [row | {"start_time": a, "end_time": b} for row, (a, b) in zip(rows, times, strict=True)]


def sizes_one_row_out(rows):
    return [row | {"enrollment": rows[at - 1]["enrollment"]} for at, row in enumerate(rows)]


def a_room_renumbered(rows):
    place = rows[0]["building"], rows[0]["room"]
    return [
        r | {"room": f"1{r['room']}"} if (r["building"], r["room"]) == place else r for r in rows
    ]


def every_room_renumbered(rows):
    return [row | {"room": row["room"] and f"9{row['room']}"} for row in rows]


def many_cancelled(rows):
    random = Random(1)
    return [row | {"status": "Cancelled"} if random.random() < 0.1 else row for row in rows]


def cut_short(rows):
    return rows[: len(rows) * 2 // 3]


def a_few_broken(rows):
    return [row | {"enrollment": "1OO"} if at % 500 == 0 else row for at, row in enumerate(rows)]


def those_few_lost(rows):
    return [row for at, row in enumerate(rows) if at % 500]


def three_at_once(rows):
    return cut_short(many_cancelled(days_shifted(rows)))


WHOLESALE = [
    times_shifted,
    days_shifted,
    rooms_one_row_out,
    times_sorted_alone,
    sizes_one_row_out,
    every_room_renumbered,
    many_cancelled,
    cut_short,
]
"""Those that break the budget of any campus."""
