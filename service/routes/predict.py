"""Forecasts for classes that the request describes."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, with_config
from typing_extensions import TypedDict

from occupancy.forecast.snapshot import Snapshot
from service.answers import Answer
from service.classes import ClassQuestion, answer_classes
from service.fields import STRICT
from service.lookup import ready_snapshot
from service.metrics import count_answers
from service.pooling import ClassPool
from service.wire import BATCH_BYTES, MAX_BATCH, Body, json_response

router = APIRouter(tags=["Classes"])


@with_config(STRICT)
class Batch(TypedDict):
    classes: Annotated[list[ClassQuestion], Field(max_length=MAX_BATCH)]


class Results(TypedDict):
    results: list[Answer]


_EXAMPLE = {"room_capacity": 60, "level": "undergraduate", "start_time": "10:00"}
_POOL = ClassPool()
CLASS = Body(ClassQuestion, _EXAMPLE)
_BATCH = Body(Batch, {"classes": [_EXAMPLE, {"room_capacity": 120, "enrollment": 85}]}, BATCH_BYTES)


@router.post("/v1/predict", response_model=Answer, openapi_extra=CLASS.openapi)
async def predict(request: Request) -> Response:
    """One meeting's headcount and outdoor air. The more it says, the sharper the answer."""
    question = CLASS.parse(await CLASS.receive(request))
    answer = await _POOL.answer(question, ready_snapshot(request))
    count_answers([answer])
    return json_response(answer)


@router.post("/v1/predict/batch", response_model=Results, openapi_extra=_BATCH.openapi)
async def predict_batch(request: Request) -> Response:
    """Up to 10,000 meetings, answered in order."""
    content = await _BATCH.receive(request)
    return await run_in_threadpool(_answer_batch, content, ready_snapshot(request))


def _answer_batch(content: bytes, snapshot: Snapshot) -> Response:
    answers = answer_classes(_BATCH.parse(content)["classes"], snapshot, "classes[{}].")
    count_answers(answers)
    return json_response(Results(results=answers))
