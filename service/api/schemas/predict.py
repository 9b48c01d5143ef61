"""Batches of classes that a request describes."""

from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict

from service.answers.predictions import ClassQuestion
from service.answers.rooms import Answer
from service.requests.bodies import MAX_BATCH
from service.requests.fields import STRICT


@with_config(STRICT)
class Batch(TypedDict):
    """Many meetings in one request."""

    classes: Annotated[
        list[ClassQuestion],
        Field(max_length=MAX_BATCH, description="Each is like the body of `POST /v1/predict`."),
    ]


class Results(TypedDict):
    """The answers to a batch."""

    results: Annotated[list[Answer], Field(description="One for each class, in the same order.")]
