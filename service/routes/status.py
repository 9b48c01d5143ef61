"""What is loaded, and whether the service is well."""

from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from service.lookup import NOT_READY, ready_snapshot, state_of
from service.metrics import exposition
from service.problems import Problem

router = APIRouter(tags=["Status"])

_OPEN: dict[str, Any] = {"security": []}


@router.get("/healthz", openapi_extra=_OPEN)
async def healthz() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.get("/readyz", openapi_extra=_OPEN)
async def readyz(request: Request) -> dict[str, str]:
    """A model and a timetable are loaded."""
    return {"status": "ready", "model_version": ready_snapshot(request).model_version}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(exposition(state_of(request)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/model")
async def get_model(request: Request) -> dict[str, Any]:
    """The served model: its version, the data behind it, its measured accuracy, the timetable."""
    live = state_of(request)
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
