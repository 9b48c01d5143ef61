"""What is loaded, and whether the service is well."""

from typing import Any

from fastapi import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from service.api.access import Access
from service.api.dependencies import NOT_READY, Live, ModelSnapshot, Now
from service.api.errors import documented
from service.api.routing import api_router
from service.metrics import exposition
from service.problems import Problem

probes = api_router(Access.OPEN, "Status")
router = api_router(Access.READ, "Status")
ROUTERS = (probes, router)


@probes.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@probes.get("/readyz", responses=documented(503))
async def readyz(snapshot: ModelSnapshot) -> dict[str, str]:
    """A model and a timetable are loaded."""
    return {"status": "ready", "model_version": snapshot.model_version}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(live: Live, now: Now) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(exposition(live, now), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/model")
async def get_model(live: Live) -> dict[str, Any]:
    """The served model: its version, the data behind it, its measured accuracy, the timetable."""
    model, timetable = live.model, live.timetable
    if not (model and timetable):
        raise Problem(503, NOT_READY)
    campus = timetable.thing.campus
    return {
        "model_version": str(model.version),
        "quantile": model.thing.quantile,
        "safety_multiplier": float(campus.safety_multiplier),
        **model.manifest,
        "timetable": {
            "version": str(timetable.version),
            "created": timetable.manifest["created"],
            "timezone": str(campus.timezone or ""),
            "rooms": len(timetable.thing.rooms),
            "terms": [
                {"term": name, "meetings": len(term.meetings), "exported": term.exported}
                for name, term in timetable.thing.terms.items()
            ],
        },
    }
