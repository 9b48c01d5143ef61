"""What routes are handed: the state, the settings and the time."""

from typing import Annotated

from fastapi import Depends, Request

from occupancy.forecast.snapshot import Snapshot
from service.requests.problems import Problem
from service.settings import Settings
from service.state.live import LiveState

NOT_READY = "Nothing is loaded. Run `roomcast fit` on this store; until then use design airflow."


async def _live(request: Request) -> LiveState:
    live: LiveState = request.app.state.live
    return live


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def _now(request: Request) -> int:
    return int(request.app.state.live.clock())


async def _campus_snapshot(request: Request) -> Snapshot:
    live = await _live(request)
    if live.timetable is None:
        raise Problem(503, NOT_READY)
    return live.snapshot


async def _snapshot_and_now(request: Request) -> tuple[Snapshot, int]:
    return await _campus_snapshot(request), await _now(request)


async def _model_snapshot(request: Request) -> Snapshot:
    live = await _live(request)
    if not live.ready:
        raise Problem(503, NOT_READY)
    return live.snapshot


Live = Annotated[LiveState, Depends(_live)]
ServiceSettings = Annotated[Settings, Depends(_settings)]
Now = Annotated[int, Depends(_now)]
"""Seconds since 1970, by the app's clock."""
CampusSnapshot = Annotated[Snapshot, Depends(_campus_snapshot)]
"""The snapshot, or a 503 without a timetable. With no model, rooms are still answered."""
SnapshotAndNow = Annotated[tuple[Snapshot, int], Depends(_snapshot_and_now)]
"""`CampusSnapshot` and `Now` as one dependency, since each costs a polled route about 6%."""
ModelSnapshot = Annotated[Snapshot, Depends(_model_snapshot)]
"""Like `CampusSnapshot`, but also a 503 if the store has a model that cannot be loaded."""
