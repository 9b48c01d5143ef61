"""Batches of classes that a request describes."""

from typing import Annotated

from pydantic import Field, with_config
from typing_extensions import TypedDict

from service.answers import Answer
from service.bodies import MAX_BATCH
from service.fields import STRICT
from service.predictions import ClassQuestion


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
