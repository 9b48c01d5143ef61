"""Forecasts for classes that the request describes."""

from typing import Annotated

from fastapi import Body

from service.answers.predictions import ClassQuestion, answer_classes
from service.answers.rooms import Answer
from service.api.examples import example
from service.api.schemas.predict import Batch, Results
from service.monitoring.metrics import count_answer, count_answers
from service.requests.bodies import BATCH_BYTES
from service.web.access import Access
from service.web.dependencies import ModelSnapshot
from service.web.errors import documented
from service.web.routing import api_router

router = api_router(Access.ASK, "Classes")
batches = api_router(Access.ASK, "Classes", max_bytes=BATCH_BYTES)
ROUTERS = (router, batches)

_CLASS = {"room_capacity": 60, "level": "undergraduate", "start_time": "10:00"}
_ONE = example(_CLASS, "A class of which little is known")
_TWO = example({"classes": [_CLASS, {"room_capacity": 120, "enrollment": 85}]}, "Two classes")


@router.post("/v1/predict", responses=documented(413))
async def predict(
    question: Annotated[ClassQuestion, Body(openapi_examples=_ONE)], snapshot: ModelSnapshot
) -> Answer:
    """One meeting's headcount and outdoor air. The more it says, the sharper the answer."""
    (answer,) = answer_classes([question], snapshot)
    count_answer(answer)
    return answer


@batches.post("/v1/predict/batch", responses=documented(413))
def predict_batch(
    batch: Annotated[Batch, Body(openapi_examples=_TWO)], snapshot: ModelSnapshot
) -> Results:
    """Up to 10,000 meetings, answered in order."""
    answers = answer_classes(batch["classes"], snapshot, "classes[{}].")
    count_answers(answers)
    return Results(results=answers)
