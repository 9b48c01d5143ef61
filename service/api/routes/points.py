"""The BACnet point list."""

from fastapi import Response

from service.api.csv_responses import CSV_RESPONSE, csv_response
from service.publishing.points import PublishedPoint, point_list
from service.publishing.subjects import subjects
from service.web.access import Access
from service.web.dependencies import CampusSnapshot, ServiceSettings
from service.web.routing import api_router

router = api_router(Access.READ, "Zones and buildings")
ROUTERS = (router,)


@router.get("/v1/bacnet/points.csv", response_class=Response, responses=CSV_RESPONSE)
def get_bacnet_points(snapshot: CampusSnapshot, settings: ServiceSettings) -> Response:
    """Every object that `--bacnet` serves, with its type, number and units."""
    points = point_list(subjects(snapshot.planner), settings.bacnet_units)
    rows = ((settings.bacnet_device, *point) for point in points)
    return csv_response("roomcast-points", ("device", *PublishedPoint._fields), rows)
