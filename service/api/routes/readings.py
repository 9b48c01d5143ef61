"""Sensors' readings. A write is durable before it is answered."""

from typing import Annotated

from fastapi import Body

from service.api import examples
from service.api.access import Access
from service.api.dependencies import CampusSnapshot, Live, Now, ServiceSettings
from service.api.errors import documented
from service.api.routing import api_router
from service.api.schemas.readings import Accepted, Readings
from service.bodies import BATCH_BYTES
from service.counts import accept_readings

writes = api_router(Access.WRITE, "Readings", max_bytes=BATCH_BYTES)
ROUTERS = (writes,)


@writes.post("/v1/counts", responses=documented(413))
def post_counts(
    batch: Annotated[Readings, Body(openapi_examples=examples.example({"counts": []}))],
    live: Live,
    settings: ServiceSettings,
    now: Now,
    _: CampusSnapshot,
) -> Accepted:
    """Up to 10,000 measured counts. A refused batch stores nothing, and repeats are harmless."""
    return {"accepted": accept_readings(batch["counts"], live, settings.keep_counts_days, now)}
