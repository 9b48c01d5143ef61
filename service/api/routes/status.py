"""What is loaded, and whether the service is well."""

from typing import cast

from fastapi import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from occupancy.bookings.timetable import Timetable
from occupancy.model.fitted import Model
from service.answers.source_status import source_statuses
from service.api.schemas.status import (
    Alive,
    DoubtedCounter,
    ModelStatus,
    Ready,
    TermStatus,
    TimetableStatus,
)
from service.monitoring.metrics import exposition
from service.requests.problems import Problem
from service.state.store_reader import Loaded
from service.web.access import Access
from service.web.dependencies import NOT_READY, Live, ModelSnapshot, Now
from service.web.errors import documented
from service.web.routing import api_router

probes = api_router(Access.OPEN, "Status")
router = api_router(Access.READ, "Status")
ROUTERS = (probes, router)


@probes.get("/healthz")
async def get_health() -> Alive:
    """The process is alive. It needs no key."""
    return Alive(status="ok")


@probes.get("/readyz", responses=documented(503))
async def get_readiness(snapshot: ModelSnapshot) -> Ready:
    """The timetable is loaded, and the model too if the store has one. It needs no key."""
    return Ready(status="ready", model_version=snapshot.model_version)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(live: Live, now: Now) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(exposition(live, now), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/model")
def get_model(live: Live, now: Now) -> ModelStatus:
    """The served model: the data behind it, its measured accuracy, and each source's age."""
    timetable, snapshot = live.timetable, live.snapshot
    if not (live.ready and timetable):
        raise Problem(503, NOT_READY)
    manifest = live.model.manifest if live.model else {}
    status = ModelStatus(
        model_version=snapshot.model_version,
        quantile=snapshot.planner.model.quantile,
        safety_multiplier=float(snapshot.planner.campus.safety_multiplier),
        doubted_counters=_doubted_counters(snapshot.planner.model),
        stuck_co2=sorted(snapshot.stuck_co2),
        timetable=_timetable_status(timetable, now),
    )
    return cast(ModelStatus, manifest) | status


def _doubted_counters(model: Model) -> list[DoubtedCounter]:
    return [
        DoubtedCounter(
            room_id=room_id,
            reason=doubt.reason,
            since=doubt.since,
            evidence=doubt.evidence,
            cure=doubt.cure,
        )
        for room_id, doubt in sorted(model.doubted_counters.items())
    ]


def _timetable_status(loaded: Loaded[Timetable], now: int) -> TimetableStatus:
    timetable = loaded.content
    return TimetableStatus(
        version=str(loaded.version),
        created=loaded.manifest["created"],
        timezone=str(timetable.campus.timezone or ""),
        rooms=len(timetable.in_service().rooms),
        terms=[
            TermStatus(term=name, meetings=len(term.classes), exported=term.exported)
            for name, term in timetable.terms.items()
        ],
        sources=source_statuses(timetable, now),
    )
