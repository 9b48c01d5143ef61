"""Each way in which a counter fails, laid on a random room of unsw from a random week."""

from random import Random
from statistics import fmean

from benchmarks.measure import show
from tests.counted_terms import as_read_by, is_short, replay, unsw, weeks_gone
from tests.counter_faults import MAX_SHORT, between

DRAWS = 3
LAST_FIRST_WEEK = 11


def main(folder):
    rows, random = unsw(), Random(0)
    room_ids, sound = sorted({row.meeting.room_id for row in rows}), replay(rows)
    for fault in MAX_SHORT:
        for _ in range(DRAWS):
            room_id, first_week = random.choice(room_ids), random.randint(0, LAST_FIRST_WEEK)
            read = as_read_by(between(fault, first_week), room_id, rows)
            before = [pair for pair in sound if weeks_gone(pair[0]) >= first_week + 1]
            after = replay(rows, read, int(weeks_gone(before[0][0])))
            own = _short(after, {room_id})
            others = [_short(each, set(room_ids) - {room_id}) for each in (after, before)]
            show(
                f"{fault.__name__} in {room_id}, from week {first_week + 1}",
                "{:.1%} short; other rooms {:.2%}, against {:.2%}".format(own, *others),
            )


def _short(replayed, room_ids):
    return fmean(
        is_short(row.headcount, forecast)
        for row, forecast in replayed
        if row.meeting.room_id in room_ids
    )
