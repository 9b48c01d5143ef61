"""Posts readings to an app that runs in the test's process, and lets its time pass."""

import datetime as dt

from tests.running import AS_WRITER


def iso(seconds):
    return dt.datetime.fromtimestamp(seconds, dt.UTC).isoformat()


def post(api, *readings, **more):
    return api.post("/v1/counts", json={"counts": list(readings), **more}, headers=AS_WRITER)


def sense(api, room_id="SCI-101", **values):
    """One reading, taken now."""
    post(api, {"room_id": room_id, "at": iso(api.clock()), **values}).raise_for_status()


def every(minutes, start, times, room_id="SCI-101", **values):
    """Readings of one value at an interval, from a campus time."""
    first = dt.datetime.fromisoformat(start)
    moments = (first + dt.timedelta(minutes=minutes * n) for n in range(times))
    return [{"room_id": room_id, "at": at.isoformat(), **values} for at in moments]


def now_in(api, room_id="SCI-101"):
    return api.get(f"/v1/rooms/{room_id}/forecast").json()


def serve_for(*apis, minutes):
    """Move the clocks in steps short enough to count as unbroken service."""
    for step in [0] + [10] * (minutes // 10) + [minutes % 10]:
        for api in apis:
            api.clock.advance(minutes=step)
            api.live.write_record()
